"""Accepts connections, and keeps their number and their time within bounds."""

import asyncio
import socket
from hashlib import sha256

from mcp_server.connection import BUFFER_BYTES, Connection
from mcp_server.port import const, readable, sleep_ms, ticks_diff, ticks_ms
from mcp_server.protocol import MOST_WAITING
from ondemand import drop_idle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

    from mcp_server.server import Server

_MOST_CONNECTIONS = const(7)  # of the ESP32's 10 sockets
_PATIENCE_MS = const(5000)
_IDLE_WHEN_CROWDED_MS = const(1000)
_FORSAKEN_MS = const(600_000)
_SWEEP_MS = const(100)
_HURRIED_SWEEPS = const(10)
_SWEEPS_A_DROP = const(50)
_ACCEPT_WORDS = const(40)
_TIMED_OUT = const(408)
_GONE = const(410)
# The unix port has no names for these. lwIP, Linux and macOS agree on the numbers.
_IPPROTO_TCP = const(6)
_TCP_NODELAY = const(1)


class Listener:
    good_host: "Any" = None  # the last to pass the check in `routes`, so that it need not be loaded again
    large_body: "Any" = None  # the one upload that may hold over 2 KiB

    def __init__(self, server: "Server", token: "str | None", names: "Sequence[str]", max_body: int) -> None:
        self.server = server
        self.digest = token and sha256(b"Bearer " + token.encode()).digest()
        self.names = names
        self.crowded = False  # a newcomer is waiting
        self.max_body = max_body
        self.small_body = min(max_body, BUFFER_BYTES)
        self.connections: list[Connection] = []

    async def run(self, host: str, port: int) -> None:
        # Our own accept loop: asyncio's has no limit, and one MemoryError ends it.
        sock = socket.socket()
        gate = self.server.gate
        sweeper = asyncio.create_task(self._sweep())
        try:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            sock.bind(socket.getaddrinfo(host, port, socket.AF_INET)[0][-1])
            sock.listen(32)
            sock.setblocking(False)
            while True:
                try:
                    await readable(sock)
                    while len(self.connections) >= _MOST_CONNECTIONS or (gate and gate.is_full(self)):
                        self.crowded = True
                        self.evict()
                        await sleep_ms(10)
                    self.crowded = False
                    # `accept` loses a socket for good if there is no memory for its object: so free some.
                    # `clear` frees at once, while garbage could stay pinned by a stale slot of this frame.
                    spare = [None] * _ACCEPT_WORDS
                    ([None] * _ACCEPT_WORDS).clear()
                    spare.clear()
                    self._welcome(sock.accept()[0])
                except Exception:  # OSError or MemoryError, but a tuple of the two would need memory
                    try:
                        drop_idle()
                    except MemoryError:
                        pass  # nothing may end this loop
                    await sleep_ms(50)
        finally:
            sweeper.cancel()
            sock.close()
            for connection in self.connections:
                connection.interrupt(_GONE)

    def _welcome(self, sock: "Any") -> None:
        try:
            sock.setblocking(False)
            sock.setsockopt(_IPPROTO_TCP, _TCP_NODELAY, 1)
            connection = Connection(self, sock)
            self.connections.append(connection)
            try:
                connection.task = asyncio.create_task(connection.run())
            except MemoryError:
                self.connections.pop()
                raise
        except Exception:
            sock.close()
            raise

    def evict(self) -> bool:
        """Ends the connection that has been idle longest, if there is one."""
        oldest = None
        longest_ms = _IDLE_WHEN_CROWDED_MS
        for connection in self.connections:
            # The ESP32's ticks wrap: a moment over six days ago seems to lie ahead.
            idle_ms = abs(ticks_diff(ticks_ms(), connection.since_ms))
            if idle_ms > longest_ms and not (connection.timed or connection.line):
                oldest = connection
                longest_ms = idle_ms
        if oldest:
            oldest.interrupt(_GONE)
        return bool(oldest)

    async def _sweep(self) -> None:
        """One task watches every deadline: a `wait_for` in each request would cost more than the request."""
        sweeps = 0
        waiting, gate = self.server.waiting, self.server.gate
        hurried = 0  # sweeps to go: a queue seems gone for a moment whenever places come free
        while True:
            await sleep_ms(_SWEEP_MS)
            # Once a client has run out of time while others queue, the rest get less: or a row of slow
            # ones would cost those behind them 5 s each.
            if hurried and (self.crowded or self.large_body or (gate and gate.held)):
                hurried, patience_ms = _HURRIED_SWEEPS, _IDLE_WHEN_CROWDED_MS
            else:
                hurried, patience_ms = max(0, hurried - 1), _PATIENCE_MS
            try:
                for connection in self.connections:
                    quiet_ms = abs(ticks_diff(ticks_ms(), connection.since_ms))
                    # A handler that never returns would keep its place for good.
                    in_the_way = len(waiting) >= MOST_WAITING and connection in waiting
                    if connection.timed and quiet_ms > patience_ms:
                        connection.interrupt(_TIMED_OUT)
                        hurried = _HURRIED_SWEEPS
                    elif in_the_way and quiet_ms > _FORSAKEN_MS:
                        connection.interrupt(_GONE)
                    elif in_the_way or connection.watched:
                        try:
                            connection.receive()
                        except (OSError, EOFError):
                            connection.interrupt(_GONE)
                sweeps = (sweeps + 1) % _SWEEPS_A_DROP
                if not sweeps:
                    drop_idle()
            except MemoryError:
                pass
