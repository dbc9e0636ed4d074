"""IO expanders: the CoreS3's AW9523B, and the microcontroller in the official kit's body."""

from mcpchan.twin.chips.chip import Line, RegisterChip
from mcpchan.twin.journal import Journal

BLACK = "#000000"


class Aw9523(RegisterChip):
    address = 0x58
    DEFAULTS = {0x10: 0x23, 0x12: 0xFF, 0x13: 0xFF}

    def is_high(self, port: int, mask: int) -> bool:
        can_drive = port == 1 or self.has(0x11, 0x10)  # port 0 starts as open drain
        is_output = self.has(0x12 + port, mask) and not self.has(0x04 + port, mask)
        return can_drive and is_output and self.has(0x02 + port, mask)

    def five_volts(self) -> bool:
        return self.is_high(0, 0x02) and self.is_high(1, 0x80)

    def store(self, register: int, value: int) -> None:
        super().store(register, value)
        if self.is_high(0, 0x20):
            self.journal.violation("AW9523B: 5 V is fed back into the USB socket")


class KitExpander(RegisterChip):
    address = 0x6F
    top_hz = 100_000
    DEFAULTS = {0x02: 0x41, 0x13: 0xFF, 0x14: 0x3F}
    _BOOT_MS = 300
    _LEDS = 12

    def __init__(self, journal: Journal, led_supply: Line) -> None:
        super().__init__(journal)
        self._led_supply = led_supply

    def reset(self) -> None:
        super().reset()
        self._shown = [BLACK] * self._LEDS

    def servo_power(self) -> bool:
        pulled_up = self.has(0x09, 0x01) or not self.has(0x13, 0x01)
        return self.has(0x03, 0x01) and self.has(0x05, 0x01) and pulled_up

    def colors(self) -> list[str]:
        return self._shown if self._led_supply() else [BLACK] * self._LEDS

    def load(self, register: int) -> int:
        return super().load(register) if self.uptime_ms >= self._BOOT_MS else 0

    def store(self, register: int, value: int) -> None:
        if self.uptime_ms < self._BOOT_MS:
            return
        if register in (0x23, 0x29):
            self.journal.violation(f"kit expander: register 0x{register:02X} changes its bus or resets it")
        if register == 0x24 and value & 0x40:
            value &= 0x3F
            if self.has(0x04, 0x20) and not self.has(0x14, 0x20) and self._led_supply():
                self._shown = [self._color(led) for led in range(min(value, self._LEDS))] + self._shown[
                    value:
                ]
        super().store(register, value)

    def _color(self, led: int) -> str:
        rgb565 = int.from_bytes(self.registers[0x30 + 2 * led :][:2], "little")
        red, green, blue = rgb565 >> 11, rgb565 >> 5 & 63, rgb565 & 31
        return "#" + bytes((red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2)).hex()
