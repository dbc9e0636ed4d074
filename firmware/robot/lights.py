"""The LEDs: one colour at a time, steady or with an effect."""

import asyncio
import time

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from drivers.m5ioe1 import M5ioe1
    from drivers.ws2812 import Ws2812
    from robot import Robot

EFFECTS = ("solid", "pulse", "blink", "rainbow")

# One string costs a tenth of what a dict would.
_COLORS = const(
    " red=ff0000 orange=ff8000 yellow=ffff00 green=00ff00 cyan=00ffff blue=0000ff purple=8000ff"
    " magenta=ff00ff pink=ff6080 white=ffffff black=000000 off=000000"
)
_FRAME_MS = const(50)
_RETRY_MS = const(1000)


class Lights:
    def __init__(self, robot: "Robot") -> None:
        self.robot = robot
        self.driver: M5ioe1 | Ws2812 | None = None
        self.task: asyncio.Task[None] | None = None
        self.rgb = 0
        self.effect = "solid"

    def start(self, driver: "M5ioe1 | Ws2812") -> None:
        self.driver = driver
        self.set(f"#{self.rgb:06x}", self.effect)

    def check(self, color: str) -> int:
        """A name, #rrggbb or #rgb as 0xRRGGBB. Raises ValueError for anything else."""
        name = color.strip().lower()
        digits = _COLORS.partition(f" {name}=")[2][:6] if name.isalpha() else name.lstrip("#")
        if len(digits) in (3, 6) and not digits.encode().strip(b"0123456789abcdef"):
            rgb = int(digits, 16)
            return rgb if len(digits) == 6 else (rgb >> 8 << 16 | (rgb >> 4 & 15) << 8 | rgb & 15) * 17
        names = ", ".join([entry[:-7] for entry in _COLORS.split()])
        raise ValueError(f"color must be #rrggbb or one of {names}")

    def set(
        self, color: str, effect: str = "solid", brightness: int = 100, duration_ms: "int | None" = None
    ) -> None:
        """Lasts until the next call, or goes dark after `duration_ms`. `brightness` is a percentage."""
        rgb = self.check(color)
        if effect not in EFFECTS:
            raise ValueError(f"effect must be one of {', '.join(EFFECTS)}")
        brightness = max(0, min(brightness, 100))
        self.rgb = sum([(rgb >> shift & 255) * brightness // 100 << shift for shift in (16, 8, 0)])
        self.effect = effect if self.rgb else "solid"
        if self.task:
            self.task.cancel()
        self.task = asyncio.create_task(self._run(duration_ms))
        error = self._show(0)
        if error:
            raise error

    def off(self) -> None:
        self.set("off")

    async def _run(self, duration_ms: "int | None") -> None:
        """Draws frames for as long as they change, and after a bus error until one gets through."""
        began_ms = time.ticks_ms()
        while self.effect != "solid" or duration_ms or "lights" in self.robot.faults:
            await asyncio.sleep_ms(_RETRY_MS if "lights" in self.robot.faults else _FRAME_MS)
            elapsed_ms = time.ticks_diff(time.ticks_ms(), began_ms)
            if duration_ms and elapsed_ms >= duration_ms:
                self.rgb, self.effect, duration_ms = 0, "solid", None
            self._show(elapsed_ms)

    def _show(self, elapsed_ms: int) -> "Exception | None":
        if not self.driver:
            return None
        red, green, blue = self.rgb >> 16, self.rgb >> 8 & 255, self.rgb & 255
        level = 255
        if self.effect == "blink":
            level = 0 if elapsed_ms & 512 else 255
        elif self.effect == "pulse":
            level = abs((elapsed_ms >> 2 & 511) - 256) ** 2 * 255 >> 16  # squared, as the eye sees it
        elif self.effect == "rainbow":
            level, hue = max(red, green, blue), elapsed_ms >> 2
            red = max(0, abs(hue % 768 - 384) - 129)
            green = max(0, abs((hue - 256) % 768 - 384) - 129)
            blue = max(0, abs((hue - 512) % 768 - 384) - 129)
        try:
            self.driver.show(red * level // 255, green * level // 255, blue * level // 255)
        except OSError as error:
            return self.robot.fail("lights", error)
        self.robot.faults.pop("lights", None)
        return None
