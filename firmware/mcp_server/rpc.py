"""JSON-RPC replies, as text. A long one is an iterator of pieces, so that it is never held whole."""

from mcp_server.port import dumps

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
VERSIONS = [MODERN] + [version.decode() for version in LEGACY]


class Final(BaseException):
    """Ends a request from deep inside with the reply that it carries. `except Exception` lets it by."""


def ident_of(value: "Any") -> str:
    """An id or a progress token as JSON, or "" for what cannot be one."""
    kind = type(value)
    return (
        dumps(value) if (kind is int and -1e19 < value < 1e19) or (kind is str and len(value) <= 256) else ""
    )


def result(peer: "Peer", members: "str | Iterable[str]", outcome: str = "complete") -> "Reply":
    """`members` is the result object without its braces."""
    end = "}}"
    if peer.modern:
        end = "".join(
            (',"resultType":"', outcome, '","_meta":{"', META, 'serverInfo":', peer.server.identity, "}}}")
        )
    if isinstance(members, str):
        return "".join(('{"jsonrpc":"2.0","id":', peer.ident, ',"result":{', members, end))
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


def compact(value: object) -> str:
    return dumps(value, separators=(",", ":"))
