"""A string of WS2812 or SK6812 LEDs."""

from mcpchan.twin.chips.chip import Chip, Line, always
from mcpchan.twin.journal import Journal


class LedString(Chip):
    def __init__(self, journal: Journal, pin: int, count: int, supply: Line = always) -> None:
        self.pin, self._count = pin, count
        super().__init__(journal, supply)

    def reset(self) -> None:
        self._grb = bytearray(3 * self._count)

    def receive(self, data: bytes, bit_ns: int) -> None:
        if self.on and 1000 <= bit_ns <= 1500:
            self._grb[: len(data)] = data[: len(self._grb)]

    def colors(self) -> list[str]:
        channels = zip(self._grb[1::3], self._grb[0::3], self._grb[2::3], strict=True)
        return ["#" + bytes(rgb).hex() for rgb in channels]
