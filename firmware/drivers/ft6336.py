"""FT6336U touch screen."""

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import I2C

_ADDRESS = const(0x38)
_TOUCHES = const(0x02)


class Ft6336:
    def __init__(self, i2c: "I2C") -> None:
        self.i2c = i2c
        self.buffer = bytearray(5)

    def read(self) -> int:
        """`x << 16 | y` of the first finger, or -1."""
        report = self.buffer
        self.i2c.readfrom_mem_into(_ADDRESS, _TOUCHES, report)
        if not 1 <= report[0] & 0x0F <= 2:
            return -1
        return (report[1] & 0x0F) << 24 | report[2] << 16 | (report[3] & 0x0F) << 8 | report[4]
