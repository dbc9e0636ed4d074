"""Set-up of the ST7789. An entry is a command and its data."""

from micropython import const

_MEMORY_WIDTH = const(240)
_MEMORY_HEIGHT = const(320)
_BGR = const(0x08)


def commands(rotation_deg: int, bgr: bool, invert: bool) -> "tuple[bytes, ...]":
    orientation = b"\x00\x60\xc0\xa0"[rotation_deg // 90] | (_BGR if bgr else 0)
    # wake up, 16-bit colour, orientation, inversion, normal mode, display on
    return b"\x11", b"\x3a\x55", bytes((0x36, orientation)), b"\x21" if invert else b"\x20", b"\x13", b"\x29"


def area(glass: str, rotation_deg: int) -> "tuple[int, int, int, int]":
    """Where glass such as "135x240" lies in the chip's memory once it is turned: x, y, width, height."""
    width, height = map(int, glass.split("x"))
    x, y = (52, 40) if width == 135 else (0, 0)
    memory_width, memory_height = _MEMORY_WIDTH, _MEMORY_HEIGHT
    for _ in range(rotation_deg // 90):
        x, y, width, height = y, memory_width - width - x, height, width
        memory_width, memory_height = memory_height, memory_width
    return x, y, width, height
