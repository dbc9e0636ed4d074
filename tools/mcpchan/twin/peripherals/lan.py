"""The network that the robot sees: this PC's loopback, with a name server and a time server on it."""

import asyncio
import re
import struct
import time
from collections.abc import Callable
from typing import cast

from mcpchan.twin.journal import Journal
from mcpchan.twin.link import Refusal
from mcpchan.twin.page.calls import CallLog
from mcpchan.twin.peripherals.wifi import Wifi

LOOPBACK = "127.0.0.1"
_FIRMWARE_PORT = 8080
_DNS, _NTP = 53, 123
_EHOSTUNREACH = 118
_FROM_1900_TO_1970_S = 2_208_988_800
_KNOWN_NAME = re.compile(r"(?i)(.+\.)?(localhost|local|test|ntp\.org)")
_ADDRESS = re.compile(r"\d+(\.\d+){3}")


class Lan:
    def __init__(self, journal: Journal, wifi: Wifi, port: int, calls: CallLog) -> None:
        self._journal, self._wifi, self._calls = journal, wifi, calls
        self._ports = {_FIRMWARE_PORT: port}
        self._servers: list[asyncio.BaseTransport] = []
        self.has_internet = True
        self.look_up_ms = 0

    async def open(self) -> None:
        for port, reply in (_DNS, _dns_reply), (_NTP, _ntp_reply):
            transport, server = await asyncio.get_running_loop().create_datagram_endpoint(
                _Server, (LOOPBACK, 0)
            )
            server.reply, server.lan = reply, self
            self._ports[port] = transport.get_extra_info("sockname")[1]
            self._servers.append(transport)

    def close(self) -> None:
        for server in self._servers:
            server.close()

    def look_up(self, name: str, port: int) -> tuple[str | None, int, int]:
        """The robot's own address comes back with the port at which the PC reaches it."""
        if not name or _ADDRESS.fullmatch(name):
            is_own = name == self._wifi.address and port == _FIRMWARE_PORT
            return name or "0.0.0.0", self._ports[port] if is_own else port, 0
        known = self._wifi.is_up() and _KNOWN_NAME.fullmatch(name)
        return LOOPBACK if known else None, port, self.look_up_ms

    def bind(self, address: str, port: int) -> int:
        return self._ports[port] if port == _FIRMWARE_PORT else port

    def route(self, address: str, port: int) -> int:
        address = self.look_up(address, port)[0] or ""
        if not (self._wifi.is_up() and address.startswith("127.")):
            raise Refusal(OSError, _EHOSTUNREACH)
        return self._ports[port] if port in (_DNS, _NTP) else port

    def reachable(self, unit: int, value: int, data: bytes) -> bool:
        return self._wifi.is_up()

    def received(self, fd: int, value: int, data: bytes) -> None:
        self._calls.received(fd, data)

    def sent(self, fd: int, value: int, data: bytes) -> None:
        self._calls.sent(fd, data)

    def closed(self, fd: int, value: int, data: bytes) -> None:
        self._calls.closed(fd)

    def out_of_sockets(self, unit: int, value: int, data: bytes) -> None:
        self._journal.violation("an eleventh socket was opened, and the ESP32 has ten")


class _Server(asyncio.DatagramProtocol):
    reply: Callable[[bytes], bytes]
    lan: Lan

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, sender: tuple[str, int]) -> None:
        if self.lan.has_internet:
            self._transport.sendto(self.reply(data), sender)


def _dns_reply(query: bytes) -> bytes:
    """RFC 1035: the question, then one A record whose name points back at it."""
    labels, rest = [], query[12:]
    while rest and rest[0]:
        labels.append(rest[1 : 1 + rest[0]].decode("latin-1"))
        rest = rest[1 + rest[0] :]
    if not _KNOWN_NAME.fullmatch(".".join(labels)):
        return query[:2] + struct.pack(">5H", 0x8183, 1, 0, 0, 0) + query[12:]
    record = struct.pack(">3HIH4B", 0xC00C, 1, 1, 60, 4, 127, 0, 0, 1)
    return query[:2] + struct.pack(">5H", 0x8180, 1, 1, 0, 0) + query[12:] + record


def _ntp_reply(request: bytes) -> bytes:
    """RFC 4330: version 4, server, stratum 1."""
    now = (int((time.time() + _FROM_1900_TO_1970_S) * 2**32) % 2**64).to_bytes(8, "big")
    return b"\x24\x01".ljust(16, b"\0") + now + request[40:48].ljust(8, b"\0") + now + now
