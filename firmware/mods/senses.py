"""Tools with which the person at the robot answers back."""

from mcp_server import Param
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.scope import Scope


def setup(server: "Scope", robot: "Any") -> None:
    timeout = Param("timeout_s", "number", default=30, minimum=0, maximum=45)

    @server.tool(
        "Waits for pats, screen taps or button presses; those since the last call return at once. "
        "Returns events (type, age_ms; none on timeout) and how many were dropped.",
        timeout,
        Param("type", "string", "Only this kind", default=None, enum=("pat", "tap", "button")),
    )
    def wait_for_event(timeout_s: float, type: str | None) -> "Any":
        # Hands on the coroutine: one of our own would keep this whole mod in RAM while it waits.
        return robot.senses.wait(timeout_s, type)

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
        def ask_user(question: str, choices: "list[str]", timeout_s: float) -> "Any":
            with borrow("robot.question") as asking:
                return asking.answer(robot, question, choices, timeout_s)
