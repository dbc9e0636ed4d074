"""Si12T, the three touch zones on top of the official kit's head."""

from micropython import const

from drivers.registers import Registers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import I2C

_ADDRESS = const(0x68)
_STRENGTHS = const(0x10)
_ENABLE_CHANNELS = const(b"\x0a\x00\x0b\x00\x0c\x00\x0d\x00\x0e\x00\x0f\x00")
_RESTART = const(b"\x09\x0f\x09\x07\x08\x22")
_SENSITIVITY = const(b"\x02\x33\x03\x33\x04\x33\x05\x33\x06\x33")
_ZERO = const(b"\x0a\xff\x0b\x0f\x0a\x00\x0b\x00")
_SETTLING_READS = const(10)


class Si12t:
    def __init__(self, i2c: "I2C") -> None:
        self.chip = Registers(i2c, _ADDRESS)
        self.buffer = bytearray(1)
        self.ready = False
        self.settling = 0

    def disturb(self) -> None:
        """Switching servo power looks like a touch: ignore the next readings, then find zero again."""
        self.settling = _SETTLING_READS

    def read(self) -> int:
        """Three strengths of two bits each: back, middle and front, from the lowest bits up."""
        ready, self.ready = self.ready, False  # after a failed transfer the chip is set up again
        if not ready:
            self.chip.write_pairs(_ENABLE_CHANNELS + _RESTART + _SENSITIVITY)
        if self.settling == 1:
            self.chip.write_pairs(_ZERO)
        self.chip.i2c.readfrom_mem_into(_ADDRESS, _STRENGTHS, self.buffer)
        self.ready = True
        if self.settling:
            self.settling -= 1
            return 0
        return self.buffer[0] & 0x3F
