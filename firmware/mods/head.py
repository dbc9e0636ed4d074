"""move_head"""

from mcp_server import Param

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.scope import Scope

_OUTCOMES = {"arrived": "Arrived", "replaced": "Replaced by a newer move", "stopped": "Stopped"}


def setup(server: "Scope", robot: "Any") -> None:
    head = robot.head
    if not head:
        return

    @server.tool(
        "Turns the head and returns on arrival. Absolute degrees: 0, 0 is straight ahead and level. "
        "An omitted axis stays; an angle out of range goes to the nearest safe one.",
        Param("yaw", "number", "{:g} (robot's left) to {:g} (its right)".format(*head.yaw_range), None),
        Param("pitch", "number", "{:g} (lowest) to {:g} (up)".format(*head.pitch_range), None),
        Param("duration_ms", "integer", "Omit for a natural pace", None, maximum=10000),
        idempotent=True,
    )
    async def move_head(yaw: "float | None", pitch: "float | None", duration_ms: "int | None") -> str:
        move = await head.move(yaw, pitch, duration_ms)
        reply = _OUTCOMES[move.outcome]
        pose = head.status()
        if None not in (pose["yaw"], pose["pitch"]):
            reply += " at yaw {yaw}, pitch {pitch}".format(**pose)
        return " ".join([reply + "."] + move.notes)
