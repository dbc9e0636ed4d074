"""A question with up to three choices, answered by a tap or a button."""

import asyncio
from time import ticks_add, ticks_diff, ticks_ms

from micropython import const

from ondemand import borrow
from robot import PartError
from robot.canvas import BITMAP, BOX
from robot.face import NOTHING, QUESTION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from robot import Robot
    from robot.face import Face

    Area = tuple[int, int, int, int]

_BLACK = const(0)
_SKY = const(3)
_PAPER = const(1)
_CALL_MS = const(45_000)  # with the wait for a turn: well inside a client's 60 s timeout
_ECHO_MS = const(400)
_LEAST_HEIGHT = const(15)


async def confirm(robot: "Robot", tool: str, question: str, timeout_s: float) -> None:
    answer = await ask(robot, question, ("Yes", "No"), timeout_s)
    if answer != "Yes":
        cause = "the person at the robot said no" if answer else "nobody confirmed it on the robot in time"
        raise PartError(f"{tool} was not run: {cause}")


async def ask(robot: "Robot", question: str, choices: "Sequence[str]", timeout_s: float) -> str | None:
    labels = [b" ".join(choice.encode().split()) for choice in choices]
    if not 1 <= len(labels) <= 3 or b"" in labels or len(set(labels)) < len(labels):
        raise ValueError("choices must be one to three different labels, none of them blank")
    latest = ticks_add(ticks_ms(), _CALL_MS)
    await robot.need("face")
    await robot.need("senses")
    stage = await robot.need("stage")
    async with stage:
        index = await stage.play(_put(robot, question.encode(), labels, int(timeout_s * 1000), latest))
    return None if index is None else choices[index]


async def _put(
    robot: "Any", question: bytes, labels: "list[bytes]", timeout_ms: int, latest: "Any"
) -> int | None:
    face, senses = robot.face, robot.senses
    answers: "list[int]" = []

    def listen(press: int) -> bool:
        x, y = press >> 16, press & 0xFFFF
        for index, (left, top, width, height) in enumerate(areas):
            if press == -1 - index or (0 <= x - left < width and 0 <= y - top < height):
                answers.append(index)
                return True
        return False

    turn = face.hold(QUESTION)
    face.wake()
    try:
        areas = await _show(face, question, labels, senses.has_buttons)
        # Only what is pressed after the question can be read is an answer to it.
        await face.painted()
        senses.listener = listen
        started = ticks_ms()
        timeout_ms = min(timeout_ms, ticks_diff(latest, started))
        while not answers and ticks_diff(ticks_ms(), started) < timeout_ms:
            await asyncio.sleep_ms(30)
        if answers:
            # The choice stands alone for a moment, so that a double tap cannot answer the next question too.
            drawing = face.canvas.layers[-1]
            for area in areas:
                if area is not areas[answers[0]]:
                    drawing = drawing + [BOX + _BLACK] + list(area)
            face.show(drawing)
            await asyncio.sleep_ms(_ECHO_MS)
            return answers[0]
        for source in ("touch", "buttons"):
            if source in robot.faults:
                raise PartError("no answer could be read: " + robot.faults[source])
        return None
    finally:
        if face.turn == turn:
            senses.listener = None
            face.hold(NOTHING)


async def _show(face: "Face", question: bytes, labels: "list[bytes]", has_buttons: bool) -> "list[Area]":
    screen = face.canvas.screen
    with borrow("robot.balloon") as balloon, borrow("robot.text") as text:
        spacing = balloon.zoom_of(screen)
        labels, areas, zoom = _arrange(text, screen, labels, spacing, has_buttons)
        bottom = areas[0][1]
        shapes: "list[Any]" = []
        for label, (x, y, width, height) in zip(labels, areas):
            line = next(text.lines(label, width))
            box = x + 2 * spacing, y + spacing, width - 4 * spacing, height - 2 * spacing
            shapes += balloon.rounded(_SKY, *box, 3 * spacing)
            x, y = x + (width - line[2] * zoom) // 2, y + height // 2 - 6 * zoom
            shapes += (BITMAP, x, y, await text.render(label, line, zoom), _PAPER)
        page, zoom, rest = await balloon.fit(text, question, screen, bottom)
        if rest or not page:
            raise ValueError(
                "the question is blank, or too long to fit this screen with its choices: shorten it"
            )
        await balloon.write(face, text, question, page, len(page), zoom, bottom, shapes)
    return areas


def _arrange(
    text: "Any", screen: "Any", labels: "list[bytes]", spacing: int, has_buttons: bool
) -> "tuple[list[bytes], list[Area], int]":
    """Side by side if the labels fit, else stacked, and in small type only if they must be.

    Side by side, each stands over its button. Stacked, each names it.
    """
    count = len(labels)
    for zoom in range(spacing, 0, -1):
        for columns in (3 if has_buttons else count, 1):
            width = screen.width // columns
            room = (width - 4 * spacing) // zoom - 1
            lettered = has_buttons and columns == 1
            shown = [b"%c: " % (65 + n) + labels[n] for n in range(count)] if lettered else labels
            if all(next(text.lines(label, room), (0, 0, 0))[1] == len(label) for label in shown):
                rows = -(-count // columns)
                height = max(_LEAST_HEIGHT, 15 * zoom, screen.height // (5 if rows == 1 else 7))
                top = screen.height - rows * height
                areas = [
                    (n % columns * width, top + n // columns * height, width, height) for n in range(count)
                ]
                return shown, areas, zoom
    raise ValueError("a choice is too long for this screen: shorten it")
