"""A backlight dimmed by PWM."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import PWM


class Backlight:
    def __init__(self, pwm: "PWM | None") -> None:
        """None for a backlight that is wired on."""
        self.pwm = pwm

    def set_backlight(self, percent: int) -> None:
        if self.pwm:
            self.pwm.duty_u16(min(percent, 100) * 65535 // 100)
