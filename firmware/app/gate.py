"""Without PSRAM, a request that finds the heap taken by other calls waits until they have ended."""

import asyncio
import gc
from time import ticks_ms

from micropython import const

from ondemand import drop_idle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mcp_server.connection import Connection
    from robot.stage import Stage

_CALL_BYTES = const(11_000)
_LONG_REPLY_BYTES = const(20_000)
_POLL_MS = const(50)
_POLLS = const(400)
_MOST_HELD = const(6)  # of the 7 connections, so that `stop` gets through


def free_bytes() -> int:
    """`mem_free` includes the system's largest block, but a heap that grows into that starves Wi-Fi."""
    import esp32

    return gc.mem_free() - max([area[2] for area in esp32.idf_heap_info(esp32.HEAP_DATA)])


class Gate:
    def __init__(self, stage: "Stage") -> None:
        self.stage = stage
        self.held = 0

    async def __call__(self, request: "Connection") -> None:
        """Words in the body are taken as hints: a wrong one changes how long it waits, and nothing else."""
        server, body, stops = request.server, request.unread, self.stage.stops
        if body and (b'"stop"' in body or b'"notifications/' in body or b'"method"' not in body):
            return  # these end the calls that it would wait for
        need = _LONG_REPLY_BYTES if b"/list" in body or b"get_screenshot" in body else _CALL_BYTES
        self.held += 1
        try:
            for _ in range(_POLLS):
                running = -self.held - len(server.subscriptions)
                for other in request.listener.connections:
                    running += bool(other.line)
                if running <= 0 or free_bytes() >= need:
                    return
                drop_idle()
                gc.collect()
                if free_bytes() >= need:
                    return
                await asyncio.sleep_ms(_POLL_MS)
                request.since_ms = ticks_ms()  # this wait is not the client's fault
                if self.held + len(server.waiting) > _MOST_HELD or self.stage.stops != stops:
                    raise MemoryError  # what was asked for before a stop must not happen after it
        finally:
            self.held -= 1
