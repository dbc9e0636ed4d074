"""play_sound"""

from mcp_server import Param, ToolError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mcp_server.scope import Scope
    from robot import Robot


def setup(server: "Scope", robot: "Robot") -> None:
    @server.tool(
        "Plays a chime or a melody of up to 10 s, and returns at its end",
        Param(
            "sound",
            "string",
            "beep, success, error, alert, question, hello or goodbye; "
            "or notes C3 to B7 with lengths in ms (default 200), R a rest: C5 F#5:400 R:100 Bb4",
        ),
    )
    async def play_sound(sound: str) -> str:
        voice = await robot.need("voice")
        try:
            if not await voice.play(sound):
                return "The sound was stopped"
        except ValueError as error:
            raise ToolError(str(error))
        return "Played" if voice.volume else "Nothing was heard: the volume is 0 (see set_preferences)"
