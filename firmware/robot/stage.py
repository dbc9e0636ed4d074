"""Scenes, messages and questions take turns, in the order they came.

async with robot.stage:
    await robot.stage.play(one_coroutine, another)
"""

import asyncio
from time import ticks_diff, ticks_ms

from micropython import const

from ondemand import borrow
from robot import PartError
from robot.tasks import spawn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Coroutine
    from typing import Any

    from robot import Robot

_WAIT_MS = const(20000)  # leaves a turn time to play inside a client's 60 s timeout


class Stopped(PartError):
    """`Stage.stop` ended this turn, or the wait for it."""


class Stage:
    def __init__(self, robot: "Robot", max_steps: int) -> None:
        self._robot = robot
        self.max_steps = max_steps
        self.stopped_ms: Any = None  # the ticks at the last stop
        self._queue: list[Any] = []  # the callers' tasks; the first has the stage
        self._playing: list[Any] = []

    async def __aenter__(self) -> None:
        self._queue.append(asyncio.current_task())
        since = ticks_ms()
        try:
            while self._place():
                if ticks_diff(ticks_ms(), since) > _WAIT_MS:
                    raise PartError(
                        "the robot is busy with another scene or question: try again, or call stop"
                    )
                await asyncio.sleep_ms(20)
        except BaseException:
            await self.__aexit__()
            raise

    async def __aexit__(self, *error: object) -> None:
        if asyncio.current_task() in self._queue:
            self._queue.remove(asyncio.current_task())

    async def play(self, *jobs: "Coroutine[Any, Any, Any]") -> "Any":
        """Runs the jobs together and returns what the last one returns. None outlives this call."""
        self._place()
        # They get tasks of their own, so that `stop` never cancels a caller in the middle of a reply.
        self._playing = tasks = [spawn(job) for job in jobs]
        try:
            for task in tasks:
                result = await task
        except asyncio.CancelledError:
            self._place()
            raise
        finally:
            for task in tasks:
                task.cancel()
            tasks.clear()
        self._place()
        return result

    async def perform(self, steps: "list[dict[str, Any]]", progress: "Any" = None) -> str:
        """Plays a scene in its turn. Each step is a dict, as the `perform` tool takes them."""
        with borrow("robot.script") as script:
            script.check(self._robot, steps)
        del script
        with borrow("robot.scene") as scene:
            return await scene.play(self._robot, steps, progress)

    def stop(self) -> None:
        """Ends the turn and those that wait, and all motion, sound and speech."""
        robot = self._robot
        self.stopped_ms = ticks_ms()
        if robot.head:
            robot.head.stop()
        self._queue.clear()
        for task in self._playing:
            if task is not asyncio.current_task():
                task.cancel()
        if robot.voice:
            robot.voice.stop()
        if robot.face:
            robot.face.clear()

    def _place(self) -> int:
        """How many turns come before the caller's."""
        if asyncio.current_task() not in self._queue:
            raise Stopped("stop was called before this could finish")
        return self._queue.index(asyncio.current_task())
