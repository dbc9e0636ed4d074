"""Running jobs in a heap that other calls use too."""

import asyncio
from time import ticks_diff, ticks_ms

from micropython import const

from ondemand import drop_idle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable, Coroutine
    from typing import Any

_PATIENCE_MS = const(11_000)  # a sound or a move beside it may last 10 s
_PAUSE_MS = const(100)


def spawn(job: "Coroutine[Any, Any, Any]") -> "asyncio.Task[Any]":
    """`create_task` for borrowed code, which a finished task would keep: asyncio leaves pointers to those."""
    return asyncio.create_task(_unbox([job]))


async def _unbox(box: "list[Any]") -> "Any":
    try:
        return await box.pop()
    finally:
        pass  # puts an exception in the job's place in this frame, as a result is put there


async def patiently(job: "Callable[..., Awaitable[Any]]", *arguments: object) -> "Any":
    """Starts `job` again if, in its first seconds, it finds the heap taken."""
    began_ms = ticks_ms()
    while True:
        try:
            return await job(*arguments)
        except MemoryError:
            drop_idle()
            if ticks_diff(ticks_ms(), began_ms) > _PATIENCE_MS:
                raise
        await asyncio.sleep_ms(_PAUSE_MS)
