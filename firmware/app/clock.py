"""Sets the clock by NTP, without `ntptime` and `getaddrinfo`, which block the loop for seconds."""

import asyncio
import os
import socket
import struct
import time

import machine
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from app.system import System

_POLL_MS = const(50)
_POLLS = const(40)
# After the id: recursion wanted, one question, pool.ntp.org, type A, class IN (RFC 1035).
_DNS_QUESTION = const(b"\x01\0\0\x01\0\0\0\0\0\0\x04pool\x03ntp\x03org\0\0\x01\0\x01")
_DNS_A_RECORD = const(b"\0\x01\0\x01")


async def set_clock(system: "System") -> None:
    try:
        query = os.urandom(2) + _DNS_QUESTION
        reply = await _ask(system.wlan.ifconfig()[3], 53, query, query[:2], 0)
        record = reply.find(_DNS_A_RECORD, len(query))
        if record < 0:
            return
        address = "%d.%d.%d.%d" % struct.unpack_from("4B", reply, record + 10)
        # The server echoes our transmit time as the originate time (RFC 4330), so any bytes will do.
        stamp = os.urandom(8)
        reply = await _ask(address, 123, b"\x23" + bytes(39) + stamp, stamp, 24)
        if not reply[1]:  # stratum 0: the server refuses
            return
        epoch_s = 3_155_673_600 if time.gmtime(0)[0] == 2000 else 2_208_988_800
        now = time.gmtime((struct.unpack_from("!I", reply, 40)[0] - epoch_s) & 0xFFFFFFFF)
    except (OSError, ValueError):
        return  # a LAN with no way out is fine: get_current_time says that the clock is not set
    machine.RTC().datetime((now[0], now[1], now[2], now[6], now[3], now[4], now[5], 0))
    system.clock_set = True


async def _ask(host: str, port: int, data: bytes, echo: bytes, offset: int) -> bytes:
    """The first datagram to come back that has `echo` at `offset`."""
    link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        link.setblocking(False)
        link.sendto(data, (host, port))
        for _ in range(_POLLS):
            await asyncio.sleep_ms(_POLL_MS)
            try:
                reply = link.recv(256)
            except OSError:
                continue
            if reply.startswith(echo, offset):
                return reply
        raise OSError("no answer")
    finally:
        link.close()
