"""The host's half of the probe in port/probe.py."""

import asyncio
from collections.abc import Callable

# What one level of a Python call and of an `await` takes of the 64-bit unix port's C stack.
_CALL_BYTES, _AWAIT_BYTES = 448, 304


class Probe:
    def __init__(self, notify: Callable[[bytes], None], port_bytes: int) -> None:
        self._notify, self._port_bytes = notify, port_bytes
        self._reports: asyncio.Queue[tuple[int, ...]] = asyncio.Queue()
        self._lock = asyncio.Lock()

    async def start(self) -> None:
        await self._request(b"P")

    async def finish(self) -> dict[str, object]:
        heap_bytes, garbage_bytes, longest_us, stack_bytes = await self._request(b"R")
        return {
            "live_bytes": heap_bytes - self._port_bytes,
            "port_bytes": self._port_bytes,
            "garbage_bytes": garbage_bytes,
            "longest_block_ms": longest_us / 1000,
            "stack_bytes": stack_bytes,
            "frames": [stack_bytes // _CALL_BYTES, stack_bytes // _AWAIT_BYTES],
        }

    def report(self, *figures: int) -> None:
        self._reports.put_nowait(figures)

    async def _request(self, notice: bytes) -> tuple[int, ...]:
        async with self._lock:
            self._reports = asyncio.Queue()  # without any answer that came too late
            self._notify(notice)
            return await asyncio.wait_for(self._reports.get(), 10)
