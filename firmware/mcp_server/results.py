"""What a handler returned or raised, as the result of a tool, a prompt or a resource."""

from mcp_server.params import ToolError, check
from mcp_server.port import const, dumps
from mcp_server.rpc import INVALID_PARAMS, TEXT_BLOCK, compact, error, result
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.protocol import Peer
    from mcp_server.registry import Tool
    from mcp_server.rpc import Reply

_INTERNAL_ERROR = const(-32603)
_RESOURCE_NOT_FOUND = const(-32002)
_LONGEST_CAUSE = const(600)
# Each type of content block, and the fields that it must have.
_BLOCKS = {
    "text": ("text",),
    "image": ("data", "mimeType"),
    "audio": ("data", "mimeType"),
    "resource": ("resource",),
    "resource_link": ("uri", "name"),
}


def present(peer: "Peer", entry: "Tool", value: "Any", params: "dict[str, Any]") -> "Reply":
    if isinstance(value, Exception):
        return failed(peer, entry, value)
    try:
        with borrow("mcp_server.pieces") as pieces:
            if entry.uri:
                if value is None:
                    return not_found(peer, params["uri"])
                members = _contents(entry, value, params["uri"], pieces)
                if peer.modern:
                    members.update({"ttlMs": 0, "cacheScope": "private"})
            elif entry.kind == "prompts":
                members = {"description": entry.description, "messages": _messages(peer, value)}
            else:
                members = _content(peer, entry, value, pieces)
            small = pieces.is_small(members)
            return result(peer, compact(members)[1:-1] if small else pieces.of_members(members))
    except Exception as failure:
        return failed(peer, entry, failure)


def failed(peer: "Peer", entry: "Tool", failure: Exception) -> "Reply":
    if isinstance(failure, MemoryError):
        raise failure
    words = str(failure)
    if not isinstance(failure, ToolError):
        peer.server.on_error(failure)
        words = f"{entry.name} failed: {type(failure).__name__}: {words}"
    words = words[:_LONGEST_CAUSE]
    if entry.kind == "tools":
        return result(peer, TEXT_BLOCK, dumps(words), '}],"isError":true')
    return error(peer, INVALID_PARAMS if isinstance(failure, ToolError) else _INTERNAL_ERROR, words)


def not_found(peer: "Peer", uri: str) -> str:
    code = INVALID_PARAMS if peer.modern else _RESOURCE_NOT_FOUND
    return error(peer, code, "Resource not found", data={"uri": uri})


def _content(peer: "Peer", tool: "Tool", value: "Any", pieces: "Any") -> "dict[str, Any]":
    if tool.output:
        if not isinstance(value, dict):
            raise TypeError("a tool that declares output must return a dict")
        try:
            value = check(tool.output, value)
        except ToolError as mismatch:
            raise ValueError(f"the result does not match its output: {mismatch}")
    # A dict is structured content, unless it is a block and nothing more.
    if tool.output or (isinstance(value, dict) and not _is_block(value, bare=True)):
        # Older clients read only the text.
        return {"content": [{"type": "text", "text": pieces.as_text(value)}], "structuredContent": value}
    return {"content": [_block(peer, each) for each in _listed(value)]}


def _messages(peer: "Peer", value: "Any") -> "list[dict[str, Any]]":
    messages = []
    for each in _listed(value):
        if not (isinstance(each, dict) and "role" in each):
            each = {"role": "user", "content": each}
        messages.append({"role": each["role"], "content": _block(peer, each["content"])})
    return messages


def _contents(resource: "Tool", value: "Any", uri: str, pieces: "Any") -> "dict[str, Any]":
    if isinstance(value, (dict, list, tuple)):
        key, value, mime_type = "text", pieces.as_text(value), "application/json"
    else:
        is_text, value = pieces.peek(str(value) if isinstance(value, (bool, int, float)) else value)
        key, mime_type = ("text", "text/plain") if is_text else ("blob", "application/octet-stream")
    return {"contents": [{"uri": uri, "mimeType": resource.mime_type or mime_type, key: value}]}


def _listed(value: "Any") -> "Any":
    return () if value is None else value if isinstance(value, (list, tuple)) else (value,)


def _is_block(value: "dict[str, Any]", bare: bool = False) -> bool:
    kind = value.get("type")
    fields = _BLOCKS.get(kind) if isinstance(kind, str) else None
    if not fields or (bare and len(value) > 1 + len(fields)):
        return False
    return all(value.get(field) is not None for field in fields)


def _block(peer: "Peer", block: "Any") -> "dict[str, Any]":
    if isinstance(block, (str, bool, int, float)):
        return {"type": "text", "text": block if isinstance(block, str) else str(block)}
    if not (isinstance(block, dict) and _is_block(block)):
        raise TypeError("return text, a dict, or a list of content blocks")
    kind = block["type"]
    # A client refuses the whole result for a kind of block that its revision lacks.
    revision = (peer.version or peer.session or b"9")[:10]
    if kind == "resource_link" and revision < b"2025-06-18":
        return {"type": "text", "text": block["uri"]}
    if kind == "audio" and revision < b"2025-03-26":
        audio = {"uri": "audio:///", "mimeType": block["mimeType"], "blob": block["data"]}
        return {"type": "resource", "resource": audio}
    return block
