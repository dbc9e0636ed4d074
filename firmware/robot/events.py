"""Queues the presses that `Senses` finds, and hands them out as events.

A press is one int: `x << 16 | y` for a tap, -1, -2 and -3 for buttons A, B and C, and -4 for a pat.
"""

import asyncio
from time import ticks_diff, ticks_ms

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from robot.senses import Senses

_PAT = const(-4)
_QUEUE = const(16)
_STRIP_TOP = const(240)
_STRIP_WIDTH = const(320)


def note(senses: "Senses", source: str, value: int, strip: bool) -> None:
    if source == "buttons":
        presses = [-1 - button for button in range(3) if value >> button & 1]
    elif source != "touch":
        presses = [_PAT]
    elif strip and value & 0xFFFF >= _STRIP_TOP:
        presses = [-1 - min(2, (value >> 16) * 3 // _STRIP_WIDTH)]
    else:
        presses = [value]
    if senses.robot.face:
        senses.robot.face.wake()
    for press in presses:
        if not (senses.listener and senses.listener(press)):
            senses.presses += (press, ticks_ms())
        if len(senses.presses) > 2 * _QUEUE:
            del senses.presses[:2]
            senses.dropped += 1


async def wait(senses: "Senses", timeout_s: float, kind: str | None) -> "dict[str, Any]":
    started = ticks_ms()
    while True:
        events = _take(senses.presses, kind) if senses.presses else None
        if events or ticks_diff(ticks_ms(), started) >= int(timeout_s * 1000):
            dropped, senses.dropped = senses.dropped, 0
            return {"events": events or [], "dropped": dropped}
        await asyncio.sleep_ms(30)


def _take(presses: "list[Any]", wanted: str | None) -> "list[dict[str, object]]":
    """Events of other kinds stay in the queue."""
    events, others = [], []
    for at in range(0, len(presses), 2):
        press = presses[at]
        kind = "tap" if press >= 0 else "pat" if press == _PAT else "button"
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
