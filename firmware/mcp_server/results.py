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


def present(peer: "Peer", entry: "Tool", value: "Any", params: "dict[str, Any]") -> "Reply":
    if isinstance(value, Exception):
        return failed(peer, entry, value)
    try:
        if entry.uri and value is None:
            return not_found(peer, params["uri"])
        if entry.output:
            value = _checked(entry, value)
        members = None
        if not (entry.kind == "tools" and isinstance(value, dict) and (entry.output or "type" not in value)):
            with borrow("mcp_server.blocks") as blocks:
                members = blocks.members(peer, entry, value, params)
            del blocks
        with borrow("mcp_server.sizing") as sizing:
            if members is None:
                text = {"type": "text", "text": sizing.as_text(value)}  # older clients read only this
                members = {"content": [text], "structuredContent": value}
            if sizing.is_small(members):
                try:
                    return result(peer, compact(members)[1:-1])
                except MemoryError:
                    pass  # the heap has no gap of that size
        del sizing
        with borrow("mcp_server.pieces") as pieces:
            return result(peer, pieces.of_members(members))
    except Exception as failure:
        return failed(peer, entry, failure)


def failed(peer: "Peer", entry: "Tool", failure: Exception) -> "Reply":
    if isinstance(failure, MemoryError):
        raise failure
    words = str(failure)
    if not isinstance(failure, ToolError):
        peer.server.on_error(failure)
    if not (isinstance(failure, ToolError) or hasattr(failure, "worded")):
        words = f"{entry.name} failed: {type(failure).__name__}: {words}"
    for secret in peer.server.secrets:
        words = words.replace(secret, "(hidden)")
    words = words[:_LONGEST_CAUSE]
    if entry.kind == "tools":
        return result(peer, TEXT_BLOCK, dumps(words), '}],"isError":true')
    return error(peer, INVALID_PARAMS if isinstance(failure, ToolError) else _INTERNAL_ERROR, words)


def not_found(peer: "Peer", uri: str) -> str:
    code = INVALID_PARAMS if peer.modern else _RESOURCE_NOT_FOUND
    return error(peer, code, "Resource not found", data={"uri": uri})


def _checked(tool: "Any", value: "Any") -> "dict[str, Any]":
    if not isinstance(value, dict):
        raise TypeError("a tool that declares output must return a dict")
    try:
        return check(tool.output, value)
    except ToolError as mismatch:
        raise ValueError(f"the result does not match its output: {mismatch}")
