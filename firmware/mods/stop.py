"""stop. A mod of its own, since it stays in memory where the other built-in tools do not."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.scope import Scope


def setup(server: "Scope", robot: "Any") -> None:
    @server.tool(
        "Ends all motion, sound, speech and scenes at once, and relaxes the servos.", idempotent=True
    )
    def stop() -> str:
        robot.stage.stop()
        return "Stopped."
