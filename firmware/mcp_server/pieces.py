"""JSON written in pieces, so that large content is never held whole, let alone twice.

Bytes, an open file or an iterator of bytes become a Base64 string. An iterator of text becomes a string.
"""

from binascii import b2a_base64

from mcp_server.port import const, dumps
from mcp_server.rpc import compact, encode
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

_PIECE = const(510)  # a multiple of 3, which Base64 encodes without padding


def of_members(members: "dict[Any, Any]") -> "Iterator[str]":
    comma = ""
    for key, value in list(members.items()):
        yield comma + dumps(str(key)) + ":"
        yield from of_value(value)
        comma = ","


def of_value(value: "Any") -> "Iterator[str]":
    with borrow("mcp_server.sizing") as sizing:
        small = sizing.is_small(value)
    del sizing
    if small:
        yield compact(value)
    elif isinstance(value, dict):
        yield "{"
        yield from of_members(value)
        yield "}"
    elif isinstance(value, (list, tuple)):
        for index, each in enumerate(value):
            yield "," if index else "["
            yield from of_value(each)
        yield "]"
    else:
        yield '"'
        yield from _string(value)
        yield '"'


def _string(source: "Any") -> "Iterator[str]":
    chunks = source
    if hasattr(source, "read"):
        chunks = _read_all(source)
    elif not hasattr(source, "__next__"):
        chunks = (source,)
    carried = b""
    try:
        for chunk in chunks:
            if isinstance(chunk, str):
                yield from _escaped(chunk)
                continue
            view = memoryview(chunk)
            for start in range(0, len(view), _PIECE):
                data = carried + bytes(view[start : start + _PIECE])
                whole = len(data) - len(data) % 3
                carried = data[whole:]
                yield _base64(data[:whole])
        yield _base64(carried)
    finally:
        if hasattr(source, "close"):
            source.close()


def _base64(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()


def _read_all(file: "Any") -> "Iterator[Any]":
    while chunk := file.read(_PIECE):
        yield chunk


def _escaped(text: str) -> "Iterator[str]":
    # Cut as bytes: each slice of a str is counted from its start, which would make this quadratic.
    data = encode(text)
    start = 0
    while start < len(data):
        end = start + _PIECE
        while end < len(data) and data[end] & 0xC0 == 0x80:
            end += 1
        piece = data[start:end]
        plain = not (b"\n" in piece or b'"' in piece or b"\\" in piece or min(piece) < 0x20)
        yield piece.decode() if plain else dumps(piece.decode())[1:-1]
        start = end
