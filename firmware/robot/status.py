"""The state of the whole robot. A part that the board lacks is left out."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from robot import Robot


def status(robot: "Robot") -> "dict[str, object]":
    report: dict[str, object] = robot.system.status()
    if robot.head:
        report["head"] = robot.head.status()
    if robot.face:
        report["emotion"] = robot.face.emotion
        report["brightness"] = robot.face.brightness
    if robot.lights:
        report["leds"] = {"color": f"#{robot.lights.color:06x}", "effect": robot.lights.effect}
    if robot.voice:
        report["volume"] = robot.voice.volume
        report["can_speak"] = robot.voice.can_speak
    if robot.power:
        report["battery"] = robot.power.battery()
    report["starting"] = [name for name in robot.starting if name not in robot.faults]
    report["faults"] = robot.faults
    return report
