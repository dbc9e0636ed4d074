"""Results that are made of content: a tool's blocks, a prompt's messages, a resource's contents."""

from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

    from mcp_server.protocol import Peer
    from mcp_server.registry import Tool

# Each type of content block, and the fields that it must have.
_BLOCKS = {
    "text": ("text",),
    "image": ("data", "mimeType"),
    "audio": ("data", "mimeType"),
    "resource": ("resource",),
    "resource_link": ("uri", "name"),
}


def members(peer: "Peer", entry: "Tool", value: "Any", params: "dict[str, Any]") -> "dict[str, Any] | None":
    """None for structured content, which a tool's dict is unless it is a block and nothing more."""
    if entry.uri:
        contents = _contents(entry, value, params["uri"])
        if peer.modern:
            contents.update({"ttlMs": 0, "cacheScope": "private"})
        return contents
    if entry.kind == "prompts":
        return {"description": entry.description, "messages": _messages(peer, value)}
    if isinstance(value, dict) and not _is_block(value, bare=True):
        return None
    return {"content": [_block(peer, each) for each in _listed(value)]}


def _messages(peer: "Peer", value: "Any") -> "list[dict[str, Any]]":
    messages = []
    for each in _listed(value):
        if not (isinstance(each, dict) and "role" in each):
            each = {"role": "user", "content": each}
        messages.append({"role": each["role"], "content": _block(peer, each["content"])})
    return messages


def _contents(resource: "Tool", value: "Any", uri: str) -> "dict[str, Any]":
    if isinstance(value, (dict, list, tuple)):
        with borrow("mcp_server.sizing") as sizing:
            key, value, mime_type = "text", sizing.as_text(value), "application/json"
    else:
        is_text, value = _peek(str(value) if isinstance(value, (bool, int, float)) else value)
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


def _peek(source: "Any") -> "tuple[bool, Any]":
    """Whether `source` gives text, not bytes, and what to read in its place."""
    if hasattr(source, "read"):
        return isinstance(source.read(0), str), source
    if hasattr(source, "__next__"):
        for first in source:
            return isinstance(first, str), _rejoined(first, source)
        return True, ""
    if not isinstance(source, (str, bytes, bytearray, memoryview)):
        raise TypeError("return text, bytes, a dict, a list or an open file")
    return isinstance(source, str), source


def _rejoined(first: "Any", rest: "Any") -> "Iterator[Any]":
    yield first
    yield from rest
