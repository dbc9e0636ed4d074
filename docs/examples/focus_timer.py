"""A mod: the robot speaks up when it is time for a break. Install it with `mcpchan push focus_timer.py`."""

import asyncio

from mcp_server import Param

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mcp_server.scope import Scope
    from robot import Robot


def setup(server: "Scope", robot: "Robot") -> None:
    async def ring(minutes: float, message: str) -> None:
        await asyncio.sleep(minutes * 60)
        face = await robot.need("face")
        face.set_emotion("happy")
        face.wake()
        await face.say(message)

    @server.tool(
        "Starts a timer. When it ends, the robot shows a message",
        Param("minutes", "number", minimum=0, maximum=240),
        Param("message", "string", default="Time for a break!", maximum=100),
    )
    def start_timer(minutes: float, message: str) -> str:
        server.create_task(ring(minutes, message))
        return f"The timer rings in {minutes} min"
