"""JSON-RPC as text, in and out. A long reply is an iterator of pieces, so that it is never held whole."""

from json import loads

from mcp_server.port import const, dumps
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator

    from mcp_server.protocol import Peer

    Reply = str | Iterator[str]

INVALID_REQUEST = -32600
INVALID_PARAMS = -32602
META = "io.modelcontextprotocol/"
MODERN = "2026-07-28"  # has no handshake
LEGACY = (b"2025-11-25", b"2025-06-18", b"2025-03-26", b"2024-11-05")  # open with `initialize`
TEXT_BLOCK = '"content":[{"type":"text","text":'
_DEEPEST = const(16)


class Final(BaseException):
    """Ends a request from deep inside with the reply that it carries. `except Exception` lets it by."""


def parse(data: "Any") -> "Any":
    """Raises ValueError. MicroPython's `json` needs guarding, but not for flat, plain ASCII."""
    try:
        wide = len(str(data, "utf-8")) < len(data)
    except MemoryError:  # a long body's copy found no gap in the heap
        wide = max(data) > 127
    nested = data.count(b"{") + data.count(b"[") > _DEEPEST
    if wide or nested or data.find(b"\\") >= 0:
        with borrow("mcp_server.guards") as guards:
            data = guards.admit(data, wide, _DEEPEST if nested else 0)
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


def ident_of(value: "Any") -> str:
    """An id or a progress token as JSON, or "" for what cannot be one."""
    kind = type(value)
    fits = -1e19 < value < 1e19 if kind is int else kind is str and len(value) <= 256
    return dumps(value) if fits else ""


def result(peer: "Peer", members: "str | Iterable[str]", text: str = "", after: str = "") -> "Reply":
    """`members` is the result object without its braces. A short one may come in three parts."""
    end = peer.server.ending if peer.modern else "}}"
    if isinstance(members, str):
        return "".join(('{"jsonrpc":"2.0","id":', peer.ident, ',"result":{', members, text, after, end))
    return _in_pieces(peer.ident, members, end)


def _in_pieces(ident: str, members: "Iterable[str]", end: str) -> "Iterator[str]":
    yield '{"jsonrpc":"2.0","id":' + ident + ',"result":{'
    yield from members
    yield end


def error(peer: "Peer", code: int, message: str, status: int = 200, data: "Any" = None) -> str:
    peer.status = status
    details = {"code": code, "message": message}
    if data is not None:
        details["data"] = data
    # An id that could not be read is left out: the schemas do not allow null.
    return '{"jsonrpc":"2.0",%s"error":%s}' % (peer.ident and '"id":' + peer.ident + ",", compact(details))


def refusal(peer: "Peer", status: int, words: str) -> str:
    """For a request that is turned away before its message is read."""
    peer.ident = ""
    return error(peer, INVALID_REQUEST, words, status)


def compact(value: object) -> str:
    return dumps(value, separators=(",", ":"))
