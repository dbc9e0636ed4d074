"""Colours, as 0xRRGGBB, and the effects that the LEDs show them with."""

import asyncio
from time import ticks_diff, ticks_ms

from micropython import const

from robot.tasks import spawn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from robot.lights import Lights

# One string, since the keys of a dict would stay in memory for good.
_NAMES = const(
    " red=ff0000 orange=ff8000 yellow=ffff00 green=00ff00 cyan=00ffff blue=0000ff purple=8000ff"
    " magenta=ff00ff pink=ff6080 white=ffffff black=000000 off=000000"
)
_FRAME_MS = const(50)
_RETRY_MS = const(1000)


def parse(color: str) -> int:
    name = color.strip().lower()
    digits = name.isalpha() and _NAMES.partition(f" {name}=")[2][:6] or name.lstrip("#")
    if len(digits) in (3, 6) and not digits.encode().strip(b"0123456789abcdef"):
        rgb = int(digits, 16)
        return rgb if len(digits) == 6 else (rgb >> 8 << 16 | (rgb >> 4 & 15) << 8 | rgb & 15) * 17
    names = ", ".join([entry[:-7] for entry in _NAMES.split()])
    raise ValueError(f"color must be #rrggbb or one of {names}")


def dimmed(color: int, level: int, full: int) -> int:
    result = 0
    for shift in (16, 8, 0):
        result |= (color >> shift & 255) * level // full << shift
    return result


def frame(color: int, effect: str, elapsed_ms: int) -> int:
    if effect == "blink":
        return 0 if elapsed_ms & 512 else color
    if effect == "pulse":
        return dimmed(color, ((elapsed_ms >> 2 & 511) - 256) ** 2, 256 * 256)  # squared, as the eye sees it
    if effect == "rainbow":
        hue = 0
        for offset in (0, 256, 512):
            hue = hue << 8 | max(0, abs(((elapsed_ms >> 2) - offset) % 768 - 384) - 129)
        return dimmed(hue, max(color >> 16, color >> 8 & 255, color & 255), 255)
    return color


def start(lights: "Lights", duration_ms: "int | None") -> None:
    """Shows the lights' colour and effect. Raises PartError if that fails, and goes on trying."""
    if lights.task:
        lights.task.cancel()
        lights.task = None
    error = _draw(lights, 0)
    if error or duration_ms or lights.effect != "solid":
        try:
            lights.task = spawn(_run(lights, duration_ms, error))
        except MemoryError:
            lights.color, lights.effect = 0, "solid"  # nothing would end it
            _draw(lights, 0)
            raise
    if error:
        raise error


async def _run(lights: "Lights", duration_ms: "int | None", error: "Exception | None") -> None:
    began_ms = ticks_ms()
    while error or duration_ms or lights.effect != "solid":
        await asyncio.sleep_ms(_RETRY_MS if error else _FRAME_MS)
        elapsed_ms = ticks_diff(ticks_ms(), began_ms)
        if duration_ms and elapsed_ms >= duration_ms:
            lights.color, lights.effect, duration_ms = 0, "solid", None
        error = _draw(lights, elapsed_ms)
    lights.task = None


def _draw(lights: "Lights", elapsed_ms: int) -> "Exception | None":
    if lights.driver is None:
        return None
    try:
        color = frame(lights.color, lights.effect, elapsed_ms)
        lights.driver.fill((color >> 16, color >> 8 & 255, color & 255))
        lights.driver.write()
    except OSError as error:
        return lights.robot.fail("lights", error)
    except MemoryError as error:
        return error  # no fault of the lights, and tried again all the same
    lights.robot.faults.pop("lights", None)
    return None
