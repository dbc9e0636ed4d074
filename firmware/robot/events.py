"""Hands out the presses that `Senses` has queued, as events."""

import asyncio
from time import ticks_diff, ticks_ms

from robot.senses import PAT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from robot.senses import Senses


async def wait(senses: "Senses", timeout_s: float, kind: str | None) -> "dict[str, Any]":
    started = ticks_ms()
    while True:
        events = _take(senses.presses, kind) if senses.presses else None
        if events or ticks_diff(ticks_ms(), started) >= int(timeout_s * 1000):
            dropped, senses.dropped = senses.dropped, 0
            return {"events": events or [], "dropped": dropped}
        await asyncio.sleep_ms(30)


def _take(presses: "list[int]", wanted: str | None) -> "list[dict[str, object]]":
    """Events of other kinds stay in the queue."""
    events, others = [], []
    for at in range(0, len(presses), 2):
        press = presses[at]
        kind = "tap" if press >= 0 else "pat" if press == PAT else "button"
        if wanted and kind != wanted:
            others += presses[at : at + 2]
            continue
        event: "dict[str, object]" = {"type": kind, "age_ms": ticks_diff(ticks_ms(), presses[at + 1])}
        if kind == "tap":
            event["x"], event["y"] = press >> 16, press & 0xFFFF
        elif kind == "button":
            event["button"] = "ABC"[-1 - press]
        events.append(event)
    presses[:] = others
    return events
