"""Tools with which the person at the robot answers back."""

from mcp_server import Param

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.scope import Scope
    from robot import Robot


def setup(server: "Scope", robot: "Robot") -> None:
    timeout = Param("timeout_s", "number", default=30, minimum=0, maximum=45)

    @server.tool(
        "Waits for pats, screen taps or button presses; those since the last call return at once. "
        "Returns events (type, age_ms; none on timeout) and how many were dropped.",
        timeout,
        Param("type", "string", "Only this kind", default=None, enum=("pat", "tap", "button")),
    )
    async def wait_for_event(timeout_s: float, type: str | None) -> "Any":
        return await (await robot.need("senses")).wait(timeout_s, type)

    if robot.face:

        @server.tool(
            "Shows a short question on the robot; the person there picks a choice. "
            "Returns answer: that choice, or null if none came, which is never a yes.",
            Param("question", "string", minimum=1, maximum=200),
            Param(
                "choices",
                "array",
                "Short labels",
                default=["Yes", "No"],
                items="string",
                minimum=1,
                maximum=3,
            ),
            timeout,
        )
        async def ask_user(question: str, choices: "list[str]", timeout_s: float) -> "Any":
            return {"answer": await (await robot.need("senses")).ask(question, choices, timeout_s)}
