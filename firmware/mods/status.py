"""get_status, and the same as a resource."""

from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mcp_server.scope import Scope
    from robot import Robot


def setup(server: "Scope", robot: "Robot") -> None:
    # Not async, so that it is answered however busy the robot is.
    def get_status() -> "dict[str, object]":
        with borrow("robot.status") as module:
            return module.status(robot)

    description = "Pose, emotion, battery, Wi-Fi, memory, uptime, last reset, and parts at fault"
    server.tool(description, read_only=True)(get_status)
    server.resource("robot://status", description, mime_type="application/json")(get_status)
