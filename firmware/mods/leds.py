"""set_leds"""

from mcp_server import Param, ToolError
from robot.lights import EFFECTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mcp_server.scope import Scope
    from robot import Robot


def setup(server: "Scope", robot: "Robot") -> None:
    if not robot.lights:
        return

    @server.tool(
        "Lights the LEDs until changed, or for duration_ms",
        Param("color", "string", "#rrggbb, a name such as red, or off"),
        Param("effect", "string", default="solid", enum=EFFECTS),
        Param("brightness", "integer", default=100, minimum=0, maximum=100),
        Param("duration_ms", "integer", default=None, minimum=1, maximum=3_600_000),
        idempotent=True,
    )
    async def set_leds(color: str, effect: str, brightness: int, duration_ms: "int | None") -> str:
        lights = await robot.need("lights")
        try:
            lights.set(color, effect, brightness, duration_ms)
        except ValueError as error:
            raise ToolError(str(error))
        return f"LEDs: #{lights.color:06x}, {lights.effect}" if lights.color else "LEDs: off"
