"""The eight faces, drawn for a 320x240 screen and scaled to the room that there is."""

import asyncio
from array import array

from micropython import const

from robot.canvas import BOX, OVAL, QUAD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from robot.canvas import Drawing

_BLACK = const(0)
_WHITE = const(1)
_CORAL = const(2)
_SKY = const(3)

# One bit for each drawing of a look, in the order that `robot.face` expects.
_CHEEKS = const(1)
_MARK = const(1 << 1)
_LEFT = const(1 << 2)
_RIGHT = const(1 << 3)
_MOUTH = const(1 << 4)
_TALKING = const(1 << 5)  # and the next two
_LEFT_SHUT = const(1 << 8)
_RIGHT_SHUT = const(1 << 9)
_EYES = const(_LEFT | _RIGHT)
_SHUT = const(_LEFT_SHUT | _RIGHT_SHUT)
_BROWS = const(_EYES | _SHUT)  # what a blink leaves as it is

# Each drawing's (0, 0), from the middle of the face. The left eye is mirrored, so +x is outwards.
_ORIGIN_X = (0, 121, -70, 70, 0, 0, 0, 0, -70, 70)
_ORIGIN_Y = (12, -42, -22, -22, 32, 32, 32, 32, -22, -22)
_WIDTH = const(300)
_HEIGHT = const(136)
_LEAST_HEIGHT = const(20)


class Pen:
    """Notes each shape, for the drawings in `parts`. Ovals and bars are given by centre and radii."""

    def __init__(self) -> None:
        self.parts = 0
        self.notes = array("h")

    def oval(self, color: int, *centre_and_radii: int) -> None:
        self.note(OVAL + color, centre_and_radii)

    def bar(self, color: int, *centre_and_radii: int) -> None:
        self.note(BOX + color, centre_and_radii)

    def quad(self, color: int, *corners: int) -> None:
        self.note(QUAD + color, corners)

    def line(self, color: int, radius: int, *points: int) -> None:
        for at in range(0, len(points) - 2, 2):
            x1, y1, x2, y2 = points[at : at + 4]
            # Thickened along one axis, so that segments join and stay unbroken when they are tiny.
            dx, dy = (radius, 0) if abs(y2 - y1) > abs(x2 - x1) else (0, radius)
            self.quad(color, x1 - dx, y1 - dy, x2 - dx, y2 - dy, x2 + dx, y2 + dy, x1 + dx, y1 + dy)

    def note(self, shape: int, numbers: "tuple[int, ...]") -> None:
        self.notes.extend(array("h", (self.parts, shape) + numbers))


async def look(emotion: str, width: int, height: int) -> "list[Drawing | None]":
    """The drawings that `robot.face` animates, in the middle of `width` by `height`."""
    if height < _LEAST_HEIGHT:
        return [None] * len(_ORIGIN_X)
    pen = Pen()
    globals()[emotion](pen)
    for level in range(3):
        pen.parts = _TALKING << level
        pen.oval(_WHITE, 0, 2, 32 - 4 * level, 7 + 8 * level)
        if level:
            pen.oval(_CORAL, 0, 4 + 5 * level, 12, 2 + 2 * level)
    drawings = []
    for part in range(len(_ORIGIN_X)):
        await asyncio.sleep_ms(0)
        drawings.append(_scaled(pen.notes, part, width, height))
    return drawings


def _scaled(notes: "Drawing", part: int, width: int, height: int) -> "Drawing | None":
    scale = min(1, width / _WIDTH, height / _HEIGHT)
    side = -scale if _ORIGIN_X[part] < 0 else scale
    middle_x = width // 2 + round(_ORIGIN_X[part] * scale)
    middle_y = height // 2 + round(_ORIGIN_Y[part] * scale)
    left, top, right, bottom = width, height, 0, 0
    shapes: "list[int]" = []
    end = 0
    while end < len(notes):
        parts, shape, start = notes[end], notes[end + 1], end + 2
        end = start + (8 if shape >= QUAD else 4)
        if not parts >> part & 1:
            continue
        shapes.append(shape)
        dx, dy = (0, 0) if shape >= QUAD else (round(notes[end - 2] * scale), round(notes[end - 1] * scale))
        for at in range(start, end if shape >= QUAD else end - 2, 2):
            x, y = middle_x + round(notes[at] * side), middle_y + round(notes[at + 1] * scale)
            left, top, right, bottom = (
                min(left, x - dx),
                min(top, y - dy),
                max(right, x + dx),
                max(bottom, y + dy),
            )
            if shape < OVAL:
                shapes += (x - dx, y - dy, 2 * dx + 1, 2 * dy + 1)
            else:
                shapes += (x, y, dx, dy) if shape < QUAD else (x, y)
    return array("h", [left, top, right - left + 1, bottom - top + 1] + shapes) if shapes else None


def blink(pen: Pen) -> None:
    pen.parts = _SHUT
    pen.bar(_WHITE, 0, 4, 13, 2)


def blush(pen: Pen, color: int) -> None:
    pen.parts = _CHEEKS
    pen.oval(color, -96, 0, 16, 7)
    pen.oval(color, 96, 0, 16, 7)


def drop(pen: Pen, x: int, y: int, radius: int) -> None:
    pen.oval(_SKY, x, y, radius, radius)
    pen.quad(
        _SKY, x, y - 5 * radius // 2, x + radius - 1, y - radius // 2, x, y, x - radius + 1, y - radius // 2
    )


def neutral(pen: Pen) -> None:
    blink(pen)
    pen.parts = _EYES
    pen.oval(_WHITE, 0, 0, 12, 12)
    pen.parts = _MOUTH
    pen.bar(_WHITE, 0, 0, 44, 3)


def happy(pen: Pen) -> None:
    blush(pen, _CORAL)
    pen.parts = _BROWS
    pen.oval(_WHITE, 0, 5, 18, 18)
    pen.oval(_BLACK, 0, 7, 12, 13)
    pen.bar(_BLACK, 0, 16, 19, 9)
    pen.parts = _MOUTH
    pen.oval(_WHITE, 0, -6, 36, 30)
    pen.bar(_BLACK, 0, -23, 37, 15)
    pen.oval(_CORAL, 0, 13, 15, 7)
    pen.parts = _MARK
    pen.oval(_CORAL, -8, -6, 9, 9)
    pen.oval(_CORAL, 8, -6, 9, 9)
    pen.quad(_CORAL, -15, -1, 0, -4, 15, -1, 0, 16)


def angry(pen: Pen) -> None:
    blink(pen)
    pen.parts = _EYES
    pen.oval(_WHITE, 0, 2, 14, 14)
    pen.quad(_BLACK, -16, -14, 16, -14, 16, -12, -16, 2)
    pen.parts = _BROWS
    pen.line(_WHITE, 3, -24, -4, 20, -24)
    pen.parts = _MOUTH
    pen.line(_WHITE, 4, -32, 12, 0, -5, 32, 12)
    pen.parts = _MARK
    for x, y in ((-1, -1), (1, -1), (-1, 1), (1, 1)):
        pen.bar(_CORAL, 6 * x, 10 * y, 2, 6)
        pen.bar(_CORAL, 10 * x, 6 * y, 6, 2)


def sad(pen: Pen) -> None:
    blink(pen)
    pen.parts = _EYES
    pen.oval(_WHITE, 0, 2, 13, 13)
    pen.oval(_BLACK, -4, -2, 3, 3)
    pen.parts = _BROWS
    pen.line(_WHITE, 2, -14, -31, 22, -15)
    pen.parts = _MOUTH
    pen.oval(_WHITE, 0, 14, 28, 20)
    pen.oval(_BLACK, 0, 18, 24, 17)
    pen.bar(_BLACK, 0, 23, 29, 12)
    pen.parts = _MARK
    drop(pen, -40, 62, 8)


def sleepy(pen: Pen) -> None:
    pen.parts = _BROWS
    pen.oval(_WHITE, 0, 2, 19, 12)
    pen.oval(_BLACK, 0, -4, 20, 12)
    pen.parts = _MOUTH
    pen.oval(_WHITE, 0, 2, 10, 12)
    pen.oval(_BLACK, 0, 2, 5, 7)
    pen.parts = _MARK
    for x, y, size in ((-16, 6, 6), (10, -8, 10)):
        pen.line(_SKY, 1, x - size, y - size, x + size, y - size, x - size, y + size, x + size, y + size)


def doubtful(pen: Pen) -> None:
    blink(pen)
    pen.parts = _LEFT
    pen.oval(_WHITE, 0, 0, 12, 12)
    pen.bar(_BLACK, 0, -8, 13, 6)
    pen.parts = _LEFT | _LEFT_SHUT
    pen.bar(_WHITE, 0, -10, 19, 2)
    pen.parts = _RIGHT
    pen.oval(_WHITE, 0, 0, 14, 14)
    pen.parts = _RIGHT | _RIGHT_SHUT
    pen.line(_WHITE, 2, -18, -26, 2, -34, 18, -27)
    pen.parts = _MOUTH
    pen.line(_WHITE, 3, -22, 7, 30, -5)
    pen.parts = _MARK
    pen.oval(_SKY, 2, -7, 12, 11)
    pen.oval(_BLACK, 2, -7, 6, 5)
    pen.bar(_BLACK, -5, 0, 6, 6)
    pen.bar(_SKY, 2, 5, 2, 5)
    pen.oval(_SKY, 2, 19, 3, 3)


def cold(pen: Pen) -> None:
    blush(pen, _SKY)
    pen.parts = _BROWS
    pen.line(_WHITE, 3, 14, -13, -14, 0, 14, 13)
    pen.parts = _MOUTH
    pen.line(_WHITE, 3, -42, 6, -28, -6, -14, 6, 0, -6, 14, 6, 28, -6, 42, 6)
    pen.parts = _MARK
    pen.line(_SKY, 1, 0, -18, 0, 18)
    pen.line(_SKY, 2, -15, -9, 15, 9)
    pen.line(_SKY, 2, -15, 9, 15, -9)


def hot(pen: Pen) -> None:
    blink(pen)
    blush(pen, _CORAL)
    pen.parts = _EYES
    pen.oval(_WHITE, 0, 0, 13, 13)
    pen.quad(_BLACK, -15, -14, 15, -14, 15, 0, -15, -6)
    pen.line(_WHITE, 2, -17, -6, 19, 1)
    pen.parts = _MOUTH
    pen.oval(_WHITE, 0, -2, 32, 12)
    pen.oval(_BLACK, 0, -2, 27, 7)
    pen.oval(_CORAL, 0, 16, 14, 13)
    pen.bar(_CORAL, 0, 8, 14, 8)
    pen.bar(_BLACK, 0, 7, 1, 8)
    pen.parts = _MARK
    drop(pen, -10, -2, 8)
    drop(pen, 12, 18, 6)
