"""Finds the prompt or resource that a request names, and completes its arguments."""

from binascii import unhexlify

from mcp_server.port import const
from mcp_server.protocol import invoke
from mcp_server.rpc import INVALID_PARAMS, compact, error, parse, result
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.protocol import Answer, Peer
    from mcp_server.rpc import Reply

_MOST_COMPLETIONS = const(100)


def answer(peer: "Peer", method: str, params: "dict[str, Any]") -> "Answer":
    if method == "completion/complete":
        return _complete(peer, params.get("ref"), params.get("argument"))
    field = "uri" if method == "resources/read" else "name"
    key = params.get(field)
    if not isinstance(key, str):
        return error(peer, INVALID_PARAMS, f"params.{field} must be a string")
    if field == "uri":
        return _read(peer, key, params)
    kind = method[: method.find("/")]
    entry = getattr(peer.server, kind).get(key)
    if not entry:
        return error(peer, INVALID_PARAMS, f"Unknown {kind[:-1]}: {key[:80]}. {kind}/list names them")
    arguments = params.get("arguments")
    if arguments is not None and not isinstance(arguments, dict):
        return error(peer, INVALID_PARAMS, "params.arguments must be an object")
    return invoke(peer, entry, arguments or {}, params)


def _read(peer: "Peer", uri: str, params: "dict[str, Any]") -> "Answer":
    resources = peer.server.resources
    if uri in resources and "{" not in uri:
        return invoke(peer, resources[uri], {}, params)
    for template, entry in resources.items():
        parts = _match(template, uri)
        if parts:
            return invoke(peer, entry, parts, params)
    with borrow("mcp_server.results") as results:
        return results.not_found(peer, uri)


def _match(template: str, uri: str) -> "dict[str, str] | None":
    """RFC 6570's `{name}`, and `{+name}`, which may hold slashes. No `re`: it overflows the ESP32's stack."""
    pieces = template.split("{")
    if not uri.startswith(pieces[0]):
        return None
    rest = uri[len(pieces[0]) :]
    parts = {}
    for piece in pieces[1:]:
        name, _, literal = piece.partition("}")
        end = len(rest) - len(literal) if piece is pieces[-1] else rest.find(literal, 1)
        if end < 1 or not rest.startswith(literal, end) or ("/" in rest[:end] and name[0] != "+"):
            return None
        try:
            parts[name.lstrip("+")] = _unquote(rest[:end])
        except ValueError:
            return None
        rest = rest[end + len(literal) :]
    return parts


def _unquote(text: str) -> str:
    data = text.encode()
    plain = bytearray()
    done = 0
    at = data.find(b"%")
    while at >= 0:
        plain += data[done:at]
        (byte,) = unhexlify(data[at + 1 : at + 3])
        # Written as a JSON string, so that the guards on request bodies judge the UTF-8 as well.
        plain += b"\\u%04x" % byte if byte < 0x80 else bytes((byte,))
        done = at + 3
        at = data.find(b"%", done)
    if not done:
        return text
    if b'"' in data or b"\\" in data:
        raise ValueError
    return parse(b'"' + plain + data[done:] + b'"')


def _complete(peer: "Peer", ref: "Any", argument: "Any") -> "Reply":
    server = peer.server
    try:
        entry = server.prompts[ref["name"]] if ref["type"] == "ref/prompt" else server.resources[ref["uri"]]
        name, typed = argument["name"] + "", argument["value"] + ""
    except (KeyError, TypeError):
        return error(
            peer, INVALID_PARAMS, "Give the ref of a prompt or template, and argument.name and .value"
        )
    try:
        if entry.complete:
            choices = entry.complete(name, typed) or ()
        else:
            choices = [choice for param in entry.params if param.name == name for choice in param.enum or ()]
        values = [str(choice) for choice in choices if str(choice).lower().startswith(typed.lower())]
    except Exception as failure:
        with borrow("mcp_server.results") as results:
            return results.failed(peer, entry, failure)
    more = len(values) > _MOST_COMPLETIONS
    completion = {"values": values[:_MOST_COMPLETIONS], "total": len(values), "hasMore": more}
    return result(peer, '"completion":' + compact(completion))
