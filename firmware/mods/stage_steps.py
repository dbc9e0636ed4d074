"""Declares what a step of `perform` may hold on this robot. Borrowed, since it runs once."""

from mcp_server import Param
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def steps(robot: "Any") -> Param:
    fields = []
    if robot.face:
        from robot.face import EMOTION_ALIASES, EMOTIONS

        fields.append(Param("emotion", "string", "", None, enum=EMOTIONS, aliases=EMOTION_ALIASES))
        fields.append(Param("message", "string", "As say_message", None, minimum=1, maximum=300))
    if robot.head:
        with borrow("robot.gestures") as gestures:
            names = gestures.NAMES
        fields.append(Param("gesture", "string", "Starts and ends at the step's pose", None, enum=names))
        fields.append(Param("yaw", "number", "Degrees, {:g} to {:g}".format(*robot.head.yaw_range), None))
        fields.append(Param("pitch", "number", "Degrees, {:g} to {:g}".format(*robot.head.pitch_range), None))
    if robot.lights:
        fields.append(Param("color", "string", "As set_leds", None))
    if robot.voice:
        fields.append(Param("sound", "string", "As play_sound", None))
    fields.append(Param("duration_ms", "integer", "Least time for the step; alone, a pause", None, 0, 10000))
    step = Param("", "object", properties=tuple(fields))
    return Param("steps", "array", minimum=1, maximum=robot.stage.max_steps, items=step)
