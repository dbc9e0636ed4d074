"""Whether a value is small enough to be written as JSON in one piece."""

from mcp_server.port import const
from mcp_server.rpc import compact
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

_SMALL = const(1024)
_DEEPEST = const(18)


def is_small(value: "Any") -> bool:
    """Whether `json.dumps` may take it whole. Raises for what MicroPython's would write as broken JSON."""
    size = 0
    level = [value]
    for _ in range(_DEEPEST + 1):
        deeper: list[Any] = []
        for each in level:
            kind = type(each)
            size += 12
            if kind is str:
                size += len(each)
            elif kind is float:
                if each - each != 0:
                    raise ValueError(f"JSON has no {each}")
            elif kind is int or kind is bool or each is None:
                pass
            elif isinstance(each, dict):
                deeper.extend(each.values())
                if not all(type(key) in (str, int) for key in each):
                    raise TypeError("JSON keys must be text")
            elif kind is list or kind is tuple:
                deeper.extend(each)
            elif kind in (bytes, bytearray, memoryview) or hasattr(each, "__next__"):
                size += _SMALL
            else:
                raise TypeError(f"JSON has no {kind.__name__}")
        if not deeper:
            return size < _SMALL
        level = deeper
    raise ValueError("the result is nested too deep")


def as_text(value: "Any") -> "str | Iterator[str]":
    if is_small(value):
        return compact(value)
    with borrow("mcp_server.pieces") as pieces:
        return pieces.of_value(value)
