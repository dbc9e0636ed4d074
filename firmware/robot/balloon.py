"""Lays text out in a balloon at the foot of the screen, and turns its pages."""

import asyncio
from time import ticks_add, ticks_diff, ticks_ms

from micropython import const

from ondemand import borrow
from robot import PartError
from robot.canvas import BITMAP, BOX, OVAL, QUAD
from robot.face import MESSAGE, NOTHING, NOTICE, QUESTION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from robot.face import Face

    Line = tuple[int, int, int]

_WHITE = const(1)
_PAPER = const(1)

# In pixels of the font, which are doubled on a wide screen.
_WIDE_SCREEN = const(200)
_LINE = const(13)
_SIDE = const(6)  # from the edge of the screen to the text
_PADDING = const(4)
_TRIM = const(9)  # the tail, and the space over and under the text
_LARGE_ROWS = const(4)  # more would take too much memory

_MS_PER_BYTE = const(50)  # about the pace of speech, in English and in Japanese
_LEAST_MS = const(600)
_LINGER_MS = const(3000)
_NOTICE_PAGE_MS = const(4000)


async def say(face: "Face", message: str, chatter: bool, limit_ms: int) -> None:
    if face.showing == QUESTION:
        raise PartError("the screen is showing a question: try again when it is answered")
    screen = face.canvas.screen
    zoom = zoom_of(screen)
    data = message.encode()
    total_ms = min(limit_ms, max(_LEAST_MS, len(data) * _MS_PER_BYTE))
    started = ticks_ms()
    turn = face.hold(MESSAGE)
    face.chatter = chatter
    face.wake()
    try:
        with borrow("robot.text") as text:
            lines = text.lines(data, screen.width // zoom - 2 * _SIDE)
            # As many rows as leave the face most of the screen.
            page = await take(lines, max(2, (screen.height * 2 // 5 // zoom - _TRIM) // _LINE))
            rows = len(page)
            while page and face.turn == turn:
                await write(face, text, data, page, rows, zoom, screen.height)
                due = ticks_add(started, page[-1][1] * 1000 // len(data) * total_ms // 1000)
                while face.turn == turn and ticks_diff(due, ticks_ms()) > 0:
                    await asyncio.sleep_ms(50)
                page = await take(lines, rows)
        if face.turn == turn:
            face.expiry, face.chatter = ticks_add(ticks_ms(), _LINGER_MS), False
    finally:
        if face.turn == turn and face.expiry is None:
            face.hold(NOTHING)


async def announce(face: "Face", notice: str, ms: int | None) -> None:
    """Shows all of `notice` at once if it can, and otherwise its pages round and round."""
    screen = face.canvas.screen
    data = notice.encode()
    turn = face.hold(NOTICE)
    face.wake()
    if ms is not None:
        face.expiry = ticks_add(ticks_ms(), ms)
    with borrow("robot.text") as text:
        while face.turn == turn:
            page, zoom, lines = await fit(text, data, screen, screen.height)
            rows = len(page)
            while page and face.turn == turn:
                await write(face, text, data, page, rows, zoom, screen.height)
                if not lines:
                    return
                await asyncio.sleep_ms(_NOTICE_PAGE_MS)
                page = await take(lines, rows)
            if not rows:
                return


def zoom_of(screen: "Any") -> int:
    return 2 if screen.width >= _WIDE_SCREEN else 1


async def take(lines: "Iterator[Line]", count: int) -> "list[Line]":
    page = []
    for _, line in zip(range(count), lines):
        page.append(line)
        await asyncio.sleep_ms(0)
    return page


async def fit(
    text: "Any", data: bytes, screen: "Any", bottom: int
) -> "tuple[list[Line], int, Iterator[Line] | None]":
    """The first page, in large type if that is all of `data`; its zoom; and the other lines, if any."""
    for zoom in range(zoom_of(screen), 0, -1):
        room, rows = screen.width // zoom - 2 * _SIDE, (bottom // zoom - _TRIM) // _LINE
        page = await take(text.lines(data, room), rows if zoom == 1 else min(rows, _LARGE_ROWS))
        end = page[-1][1] if page else 0
        if not next(text.lines(data, room, end), None):
            return page, zoom, None
    return page, 1, text.lines(data, room, end)


async def write(
    face: "Face",
    text: "Any",
    data: bytes,
    page: "list[Line]",
    rows: int,
    zoom: int,
    bottom: int,
    below: "list[Any] | None" = None,
) -> None:
    """Shows `page` in a balloon `rows` high that stands on `bottom`, over the shapes `below`."""
    turn, screen = face.turn, face.canvas.screen
    middle = screen.width // 2
    inner = max(page[0][2], 2 * _LINE) * zoom if rows == 1 else screen.width - 2 * _SIDE * zoom
    left, width = middle - inner // 2 - _PADDING * zoom, inner + 2 * _PADDING * zoom
    tip = bottom - (rows * _LINE + _TRIM) * zoom
    top, tail = tip + 4 * zoom, middle + 4 * zoom
    drawing: "list[Any]" = [0, tip, screen.width, screen.height - tip]
    if not below:
        drawing[0], drawing[2] = left, width
    drawing += (QUAD + _WHITE, tail, tip, tail + 7 * zoom, top, tail, top, tail, tip)
    drawing += rounded(_WHITE, left, top, width, bottom - zoom - top, 4 * zoom) + (below or [])
    face.show(drawing)  # lets go of the page before, so that two are never in memory at once
    for row, line in enumerate(page):
        bitmap = await text.render(data, line, zoom)
        if face.turn != turn:
            return
        x = middle - line[2] * zoom // 2 if rows == 1 else left + _PADDING * zoom
        drawing = drawing + [BITMAP, x, top + (2 + row * _LINE) * zoom, bitmap, _PAPER]
        face.show(drawing)


def rounded(color: int, x: int, y: int, width: int, height: int, radius: int) -> "list[int]":
    shapes = [BOX + color, x + radius, y, width - 2 * radius, height]
    shapes += (BOX + color, x, y + radius, width, height - 2 * radius)
    for centre_x in (x + radius, x + width - 1 - radius):
        for centre_y in (y + radius, y + height - 1 - radius):
            shapes += (OVAL + color, centre_x, centre_y, radius, radius)
    return shapes
