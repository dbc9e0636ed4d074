"""JSON in and out, with guards against what does harm: depth, and text that is not Unicode."""

from json import loads

from mcp_server.port import const
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DEEPEST = const(16)


def parse(data: "bytes | bytearray") -> "Any":
    """Raises ValueError with words for the sender."""
    try:
        text = str(data, "utf-8")
    except UnicodeError:
        raise ValueError("the body is not UTF-8")
    if len(text) != len(data) or b"\\" in data or data.count(b"{") + data.count(b"[") > _DEEPEST:
        del text
        with borrow("mcp_server.guards") as guards:
            data = guards.admit(data, _DEEPEST)
    try:
        return loads(data)
    except (ValueError, TypeError):  # TypeError: MicroPython, on an array as a key
        raise ValueError("the body is not JSON")


def encode(text: str) -> bytes:
    data = text.encode("utf-8", "surrogatepass")
    if len(data) != len(text) and b"\xed" in data:
        with borrow("mcp_server.guards") as guards:
            data = guards.without_surrogates(data)
    return data
