"""say_message, perform and stop, and the server's advice to models."""

from mcp_server import Param
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.scope import Scope


def setup(server: "Scope", robot: "Any") -> None:
    server.instructions = (
        "This is a small desk robot that the user can see and hear. Use it to react, not to carry "
        "long answers. To do several things, send one perform instead of several calls. Keep messages "
        "to a sentence or two. Angles and speeds are made safe for you. If a part fails, tell the user "
        "what the error says to check; do not retry in a loop."
    )

    if robot.face:

        @server.tool(
            "Shows a short English or Japanese message in a balloon, {}, and returns at its end.".format(
                "speaks it aloud" if robot.voice and robot.voice.can_speak else "without sound"
            ),
            Param("message", "string", minimum=1, maximum=300),
        )
        async def say_message(message: str) -> str:
            with borrow("robot.scene") as scene:
                return await scene.play(robot, [{"message": message}], None)

    with borrow("mods.stage_steps") as declared:
        steps = declared.steps(robot)

    @server.tool(
        "Plays a scene in one call. Steps run in order; the fields of a step happen together, "
        "and it ends when all are done. Emotion, color and pose stay afterwards.",
        steps,
        context=True,
    )
    async def perform(call: "Any", steps: "list[dict[str, Any]]") -> str:
        with borrow("robot.scene") as scene:
            return await scene.play(robot, steps, call.progress)

    @server.tool(
        "Ends all motion, sound, speech and scenes at once, and relaxes the servos.", idempotent=True
    )
    def stop() -> str:
        robot.stage.stop()
        return "Stopped."
