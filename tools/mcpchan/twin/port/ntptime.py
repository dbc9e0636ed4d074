"""The frozen `ntptime` module."""

import struct as _struct

from port import machine as _machine
from port import socket as _socket
from port.time import gmtime

host = "pool.ntp.org"
timeout = 1

_FROM_1900_TO_2000_S = 3155673600


def time() -> int:
    address = _socket.getaddrinfo(host, 123)[0][-1]
    line = _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM)
    try:
        line.settimeout(timeout)
        line.sendto(b"\x1b" + bytes(47), address)
        return _struct.unpack_from("!I", line.recv(48), 40)[0] - _FROM_1900_TO_2000_S
    finally:
        line.close()


def settime() -> None:
    now = gmtime(time())
    _machine.RTC().datetime(now[:3] + (now[6] + 1,) + now[3:6] + (0,))
