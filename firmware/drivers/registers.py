"""An I2C chip with one-byte registers."""

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import I2C

_TRIES = const(3)  # a busy bus drops a transfer now and then


class Registers:
    def __init__(self, i2c: "I2C", address: int) -> None:
        self.i2c = i2c
        self.address = address

    def transfer(self, register: int, data: "bytes | bytearray | None", count: int) -> bytes:
        """One try at writing `data`, or else at reading `count` bytes."""
        if data is None:
            return self.i2c.readfrom_mem(self.address, register, count)
        self.i2c.writeto_mem(self.address, register, data)
        return b""

    def retry(self, register: int, data: "bytes | bytearray | None", count: int = 0) -> bytes:
        for _ in range(_TRIES - 1):
            try:
                return self.transfer(register, data, count)
            except OSError:
                pass
        return self.transfer(register, data, count)

    def read(self, register: int, count: int = 1) -> int:
        """Several registers are read as one number, high byte first."""
        return int.from_bytes(self.retry(register, None, count), "big")

    def write(self, register: int, value: int, count: int = 1) -> None:
        self.retry(register, value.to_bytes(count, "big"))

    def write_pairs(self, pairs: bytes) -> None:
        """Register, value, register, value and so on."""
        for at in range(0, len(pairs), 2):
            self.write(pairs[at], pairs[at + 1])

    def update(self, register: int, mask: int, bits: int) -> None:
        """Gives the bits in `mask` the values in `bits`, and keeps the others."""
        self.write(register, self.read(register) & ~mask | bits)

    def switch(self, register: int, mask: int, on: bool) -> None:
        self.update(register, mask, mask if on else 0)
