"""Taps, button presses and pats: polled, and kept in a bounded queue until someone asks."""

import asyncio
from time import ticks_diff, ticks_ms

from micropython import const

from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable, Sequence
    from typing import Any

    from robot import Robot

_SOURCES = const(("touch", "buttons", "head_sensor"))
_TOUCH = const(0)
_BUTTONS = const(1)
_POLL_MS = const(30)
_REST_POLLS = const(30)  # after a bus error, since a transfer that fails can be slow
_KEEP_MS = const(180_000)


class Senses:
    def __init__(self, robot: "Robot") -> None:
        self.robot = robot
        self.presses: "list[Any]" = []  # as `robot.events` notes them, each followed by its ticks_ms
        self.dropped = 0
        # While a question is up, it gets the first refusal of each press.
        self.listener: "Callable[[int], bool] | None" = None
        self.has_buttons = False

    async def start(
        self, touch: "Any" = None, buttons: "Any" = None, head: "Any" = None, strip: bool = False
    ) -> None:
        self.has_buttons = strip or buttons is not None
        asyncio.create_task(self._poll((touch, buttons, head), strip))

    async def wait(self, timeout_s: float, kind: str | None = None) -> "dict[str, Any]":
        """The `events` of this kind since the last call, or else the next, and how many were `dropped`."""
        await self.robot.need("senses")
        with borrow("robot.events") as events:
            return await events.wait(self, timeout_s, kind)

    async def ask(
        self, question: str, choices: "Sequence[str]" = ("Yes", "No"), timeout_s: float = 30
    ) -> str | None:
        """The choice that was touched or pressed, or None if none was in time."""
        with borrow("robot.question") as asking:
            return await asking.ask(self.robot, question, choices, timeout_s)

    def confirm(self, question: str, timeout_s: float = 30) -> "Callable[[str, object], Awaitable[None]]":
        """A `guard=` for a tool that may run only after someone says yes on the robot."""

        async def guard(tool: str, arguments: object) -> None:
            with borrow("robot.question") as asking:
                await asking.confirm(self.robot, tool, question, timeout_s)

        return guard

    async def _poll(self, drivers: "tuple[Any, Any, Any]", strip: bool) -> None:
        # What is down at boot, or through a bus error, must be let go before it counts.
        held = bytearray(b"\7\7\7")
        resting = bytearray(3)
        while True:
            await asyncio.sleep_ms(_POLL_MS)
            for source in range(3):
                if resting[source]:
                    resting[source] -= 1
                elif drivers[source]:
                    try:
                        held[source] = self._sample(source, drivers[source], held[source], strip)
                        self.robot.faults.pop(_SOURCES[source], None)
                    except MemoryError:
                        pass  # still down at the next poll, and counted then
                    except OSError as error:
                        held[source], resting[source] = 7, _REST_POLLS
                        self.robot.fail(_SOURCES[source], error)
            if self.presses and ticks_diff(ticks_ms(), self.presses[1]) > _KEEP_MS:
                self.presses.pop(0)  # a slice could need memory, and this loop must not fail
                self.presses.pop(0)
                self.dropped = 0  # those were older still

    def _sample(self, source: int, driver: "Any", held: int, strip: bool) -> int:
        """Notes what has just gone down, and returns a bit for each thing that is down."""
        idle = -1 if source == _TOUCH else 0
        value = driver.read()
        down = value if source == _BUTTONS else int(value != idle)
        # Read twice: Wi-Fi puts spikes on the ESP32's pins 36 and 39, and a spike must not say yes.
        if down & ~held and driver.read() != idle:
            with borrow("robot.events") as events:
                events.note(self, _SOURCES[source], value & ~held if source == _BUTTONS else value, strip)
        return down
