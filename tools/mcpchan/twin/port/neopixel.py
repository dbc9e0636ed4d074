"""The frozen `neopixel` module."""

from port.machine import Pin as _Pin
from port.machine import bitstream


class NeoPixel:
    ORDER = (1, 0, 2, 3)

    def __init__(self, pin: _Pin, n: int, bpp: int = 3, timing: "int | tuple[int, ...]" = 1) -> None:
        pin.init(pin.OUT)
        self.pin, self.n, self.bpp = pin, n, bpp
        self.buf = bytearray(n * bpp)
        if isinstance(timing, int):
            timing = (400, 850, 800, 450) if timing else (800, 1700, 1600, 900)
        self.timing = timing

    def __len__(self) -> int:
        return self.n

    def __getitem__(self, index: int) -> "tuple[int, ...]":
        return tuple(self.buf[index * self.bpp + place] for place in self.ORDER[: self.bpp])

    def __setitem__(self, index: int, color: "tuple[int, ...]") -> None:
        for channel in range(self.bpp):
            self.buf[index * self.bpp + self.ORDER[channel]] = color[channel]

    def fill(self, color: "tuple[int, ...]") -> None:
        for index in range(self.n):
            self[index] = color

    def write(self) -> None:
        bitstream(self.pin, 0, self.timing, self.buf)
