"""The robot's USB serial port, as `socket://127.0.0.1:PORT`."""

import asyncio
import socket
import sys
from typing import cast

from mcpchan.twin.console import Console


class Cable(asyncio.Protocol):
    """Like a real port it takes one user at a time, and what is printed while nobody listens is lost."""

    def __init__(self, console: Console, counts: dict[str, int]) -> None:
        self._console, self._counts = console, counts

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if self._console.serial:
            transport.close()
        else:
            self._console.serial = self._send

    def data_received(self, data: bytes) -> None:
        self._counts["in"] += len(data)
        self._console.receive(data)
        if sys.platform == "linux":  # pyserial holds each small write until the last is acknowledged
            self._transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)

    def eof_received(self) -> None:
        self.connection_lost(None)  # at once, for a user who comes straight back

    def connection_lost(self, error: Exception | None) -> None:
        if self._console.serial == self._send:
            self._console.serial = None

    def _send(self, data: bytes) -> None:
        self._counts["out"] += len(data)
        if not self._transport.is_closing() and self._transport.get_write_buffer_size() < 1 << 20:
            self._transport.write(data)
