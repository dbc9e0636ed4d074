"""Breaks UTF-8 text into lines and draws them with the font on flash.

It walks bytes, because MicroPython never frees a character that was taken out of a str.
"""

import asyncio
from struct import unpack

from framebuf import GS8, MONO_HLSB, RGB565, FrameBuffer
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

# The font's format is described in tools/mcpchan/pack_font.py.
_SIZE = const(12)
_HALF = const(6)
_ENTRY_BYTES = const(6)
_INDEX_BYTES = const(2048 * _ENTRY_BYTES)
_GLYPH_BYTES = const(18)
_MISSING = const(b"\0\x07\xfe\x40\x24\x02\x40\x24\x02\x40\x24\x02\x40\x24\x02\x7f\xe0\0")
_HALF_MISSING = const(b"\0\x0f\x80\x88\x08\x80\x88\x08\x80\x88\x08\x80\x88\x0f\x80\0\0\0")

_NEWLINE = const(10)
_SPACE = const(32)
_NEVER_FIRST = (
    "、。，．・：；？！ー〜～…」』）】〉》ぁぃぅぇぉっゃゅょァィゥェォッャュョ々｡､｣ｰﾞﾟ\u3099\u309a.,:;!?)]/%’”"
).encode()
_NEVER_LAST = "「『（【〈《｢([‘“".encode()


def lines(data: bytes, room: int, at: int = 0) -> "Iterator[tuple[int, int, int]]":
    """Yields the start, end and width of each line, in pixels of at most `room`. Blank lines are left out."""
    while at < len(data):
        if data[at] <= _SPACE:
            at += 1
            continue
        start = before = at
        width = 0
        gap = colon = None  # the last place where this line may end, and one that does for a URL
        after_gap = False
        while at < len(data) and data[at] != _NEWLINE:
            code, following = _decode(data, at)
            advance = _advance(code)
            between_words = width and advance and (after_gap or code <= _SPACE or advance == _SIZE)
            if (
                between_words
                and data[at:following] not in _NEVER_FIRST
                and data[before:at] not in _NEVER_LAST
            ):
                gap = at, width
            if width + advance > room:
                at, width = gap or colon or (at, width)
                break
            if advance:
                after_gap = advance == _SIZE or code in (_SPACE, 0x2D, 0x2F, 0x2014)  # - / and a dash
                before = at
            width += advance
            at = following
            if code == 0x3A:
                colon = at, width
        yield start, at, width


async def render(data: bytes, line: "tuple[int, int, int]", zoom: int) -> FrameBuffer:
    """The line as a bitmap at `zoom` 1 or 2, in which the ink is 0 and the paper 1."""
    at, end, width = line
    stride = (width * zoom // 8 + 1) * 8
    buffer = bytearray(stride // 8 * _SIZE * zoom)
    # Two rows of the bitmap lie side by side in this view of it, so a second blit doubles the height.
    folded = FrameBuffer(buffer, stride * zoom, _SIZE, MONO_HLSB)
    folded.fill(1)
    bits = bytearray(_GLYPH_BYTES)
    packed = FrameBuffer(bits, _SIZE * _SIZE, 1, MONO_HLSB)
    # A glyph's bits are spread to one byte each, or to two, which doubles the width.
    spread = bytearray(_SIZE * _SIZE * zoom)
    in_a_row = FrameBuffer(spread, _SIZE * _SIZE, 1, GS8 if zoom == 1 else RGB565)
    glyph = FrameBuffer(spread, _SIZE * zoom, _SIZE, GS8)
    paper_and_ink = FrameBuffer(bytearray(b"\1\1\0\0"), 2, 1, RGB565)
    x = 0
    with open(__file__.rpartition("/")[0] + "/font.bin", "rb") as font:
        while at < end:
            code, at = _decode(data, at)
            advance = _advance(code)
            if (
                advance
                and code > _SPACE
                and code not in (0xA0, 0x202F, 0x3000)
                and not 0x2000 <= code <= 0x200A
            ):
                bits[:] = _glyph(font, code) or (_MISSING if advance == _SIZE else _HALF_MISSING)
                in_a_row.blit(packed, 0, 0, -1, paper_and_ink)
                for copy in range(zoom):
                    folded.blit(glyph, x + copy * stride, 0, 1)
                await asyncio.sleep_ms(0)
            x += advance * zoom
    return FrameBuffer(buffer, stride, _SIZE * zoom, MONO_HLSB)


def _decode(data: bytes, at: int) -> "tuple[int, int]":
    """The code point at `at`, and where the next one starts."""
    code = data[at]
    if code < 0x80:
        return code, at + 1
    size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0x7F >> size
    for index in range(at + 1, at + size):
        code = code << 6 | data[index] & 0x3F
    return code, at + size


def _advance(code: int) -> int:
    if code < 0x203B:
        # Controls other than tab, the soft hyphen, combining accents, joiners and direction marks.
        hidden = (code < _SPACE and code != 9) or 0x7F <= code < 0xA0 or code == 0xAD or 0x300 <= code < 0x370
        return 0 if hidden or 0x200B <= code <= 0x200F or 0x202A <= code <= 0x202E else _HALF
    if code >> 4 == 0xFE0 or code == 0xFEFF or 0x1F3FB <= code <= 0x1F3FF:  # variants, BOM, skin tones
        return 0
    return _HALF if code == 0x20AC or 0xFF61 <= code <= 0xFF9F else _SIZE  # the euro, half-width kana


def _glyph(font: "BinaryIO", code: int) -> bytes | None:
    if code > 0xFFFF:
        return None
    font.seek((code >> 5) * _ENTRY_BYTES)
    earlier, present = unpack("<HI", font.read(_ENTRY_BYTES))
    bit = 1 << (code & 31)
    if not present & bit:
        return None
    font.seek(_INDEX_BYTES + (earlier + bin(present & bit - 1).count("1")) * _GLYPH_BYTES)
    return font.read(_GLYPH_BYTES)
