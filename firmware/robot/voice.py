"""The speaker, which chimes, melodies and speech take in turn. What plays them is borrowed."""

import asyncio

from micropython import const

from ondemand import borrow
from robot import PartError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from robot import Robot

_LONGEST_WAIT_MS = const(12_000)
_POLL_MS = const(50)


class Voice:
    def __init__(self, robot: "Robot", speech: "dict[str, Any] | None") -> None:
        self.robot = robot
        self.speech = speech or {}
        self.can_speak = bool(speech)
        self.volume = 60
        self.busy = False
        self.stops = 0  # a sound goes on for as long as this is what it was when the sound was asked for

    def start(self, driver: str, *wiring: object) -> None:
        """`driver` names a module whose `Speaker(*wiring)` lasts for one sound."""
        self.driver = driver
        self.wiring = wiring

    def set_volume(self, percent: int) -> None:
        self.volume = max(0, min(percent, 100))

    def stop(self) -> None:
        """Ends the sound that is playing, and those that wait."""
        self.stops += 1

    def check(self, sound: str) -> int:
        """How many milliseconds a chime or melody lasts. Raises ValueError if it is neither."""
        with borrow("robot.melody") as module:
            return sum(module.parse(sound)[1::2])

    async def play(self, sound: str) -> bool:
        """False if it was stopped."""
        self.check(sound)
        return await self._run("robot.melody", sound)

    async def speak(self, text: str) -> bool:
        """False if it was stopped. Raises PartError, which says why, if it could not be spoken."""
        if not self.can_speak:
            raise PartError("no speech server is set, or this speaker cannot stream audio")
        return await self._run("robot.speech", text)

    async def _run(self, player: str, text: str) -> bool:
        stops = self.stops
        await self.robot.need("voice")
        waited_ms = 0
        while self.busy and stops == self.stops:
            if waited_ms > _LONGEST_WAIT_MS:
                raise PartError("the speaker is busy: try again, or call stop first")
            await asyncio.sleep_ms(_POLL_MS)
            waited_ms += _POLL_MS
        if stops != self.stops:
            return False
        self.busy = True
        try:
            with borrow(self.driver) as driver, borrow(player) as module, driver.Speaker(*self.wiring) as out:
                await module.play(self, out, text, lambda: self.stops == stops)
        except OSError as error:
            if "voice" not in self.robot.faults:
                with borrow("robot.melody") as module:
                    asyncio.create_task(module.mend(self))
            raise self.robot.fail("voice", error)
        finally:
            self.busy = False
        self.robot.faults.pop("voice", None)
        return stops == self.stops
