"""Messages that are not plain requests, and the envelope of 2026-07-28."""

from binascii import b2a_base64

from mcp_server.port import const
from mcp_server.rpc import INVALID_PARAMS, INVALID_REQUEST, LEGACY, META, MODERN, error, ident_of, parse
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.protocol import Answer, Peer

_PARSE_ERROR = const(-32700)
_HEADER_MISMATCH = const(-32020)
_UNSUPPORTED_VERSION = const(-32022)
_CANCELLED = const(499)
_VERSIONS = [MODERN] + [version.decode() for version in LEGACY]


def unreadable(peer: "Peer", failure: ValueError) -> str:
    peer.ident = ""
    cause = "the body is not UTF-8" if isinstance(failure, UnicodeError) else str(failure)
    return error(peer, _PARSE_ERROR, "Parse error: " + cause, 400)


def irregular(peer: "Peer", message: "Any") -> "Answer":
    """Batches, notifications, a client's answers to our questions, and what is not JSON-RPC."""
    if isinstance(message, list):
        with borrow("mcp_server.batch") as batch:
            return [batch.answer_all(peer, message)]
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        return error(peer, INVALID_REQUEST, 'Send a JSON object with "jsonrpc":"2.0"', 400)
    method = message.get("method")
    if method is None and ("result" in message or "error" in message):
        for other in peer.server.waiting:
            if other.question and other.question[0] == message.get("id"):
                other.question.append(message)
        return None
    if not isinstance(method, str):
        return error(peer, INVALID_REQUEST, '"method" must be a string', 400)
    if "id" not in message:
        if method == "notifications/cancelled" and isinstance(message.get("params"), dict):
            _cancel(peer, ident_of(message["params"].get("requestId")))
        return None
    if peer.ident:
        return error(peer, INVALID_REQUEST, '"params" must be an object', 400)
    return error(peer, INVALID_REQUEST, '"id" must be an integer or a string of at most 256 characters', 400)


def _cancel(peer: "Peer", ident: str) -> None:
    # Every client counts from 0, so without a session there is no telling whose request is meant.
    if peer.session and ident:
        for other in peer.server.waiting:
            if other.session == peer.session and other.ident == ident and not other.modern:
                other.interrupt(_CANCELLED)
        for other in peer.server.gate.held if peer.server.gate else ():
            if other.session == peer.session and other.line and _ident_in(other.unread) == ident:
                other.interrupt(_CANCELLED)


def _ident_in(body: bytes) -> str:
    """The id of a request that is held back unparsed, if it has come whole."""
    try:
        message = parse(body)
    except ValueError:
        return ""
    return ident_of(message.get("id")) if isinstance(message, dict) else ""


def check_modern(peer: "Peer", method: str, params: "dict[str, Any]", meta: "dict[str, Any]") -> "str | None":
    """The refusal, if one is due. The specification fixes the order of these checks."""
    stated = meta.get(META + "protocolVersion")
    if not isinstance(stated, str) or not isinstance(meta.get(META + "clientCapabilities"), dict):
        words = f"params._meta needs {META}protocolVersion and {META}clientCapabilities"
        if stated is None and peer.version != MODERN.encode():
            words = "MCP-Protocol-Version must be one of " + ", ".join(_VERSIONS)
        return error(peer, INVALID_PARAMS, words, 400)
    mirrors = [
        ("MCP-Protocol-Version", peer.version, stated),
        ("Mcp-Method", peer.mirrored_method, method),
    ]
    name = params.get("uri" if method == "resources/read" else "name")
    if method in ("tools/call", "prompts/get", "resources/read") and isinstance(name, str):
        mirrors.append(("Mcp-Name", peer.mirrored_name, name))
    for header, given, expected in mirrors:
        plain = expected.encode()
        if given != plain and given != b"=?base64?" + b2a_base64(plain)[:-1] + b"?=":
            return error(peer, _HEADER_MISMATCH, f"The {header} header must repeat what the body says", 400)
    if stated != MODERN:
        data = {"supported": _VERSIONS, "requested": stated}
        return error(peer, _UNSUPPORTED_VERSION, "Unsupported protocol version", 400, data)
    if meta.get(META + "logLevel") is not None:
        with borrow("mcp_server.wishes") as wishes:
            if meta[META + "logLevel"] not in wishes.LEVELS:
                return error(peer, INVALID_PARAMS, "logLevel must be one of " + ", ".join(wishes.LEVELS))
    return None
