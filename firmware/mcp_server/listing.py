"""The four lists, a page at a time and an entry at a time."""

from mcp_server.rpc import INVALID_PARAMS, compact, error, result
from ondemand import borrow, drop_idle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

    from mcp_server.protocol import Peer
    from mcp_server.registry import Tool
    from mcp_server.rpc import Reply


def page(peer: "Peer", method: str, cursor: "Any") -> "Reply":
    server = peer.server
    key = kind = method[: method.find("/")]
    templates = "templates" in method
    if templates:
        key = "resourceTemplates"
    table = getattr(server, kind)
    names = [name for name in table if ("{" in name) == templates]
    # A cursor names the entry to go on with, so none is skipped when an earlier one is removed.
    if cursor is not None and cursor not in names:
        return error(peer, INVALID_PARAMS, "Invalid cursor: list again from the start")
    start = 0 if cursor is None else names.index(cursor)
    end = start + server.page_size
    tail = "]"
    if end < len(names):
        tail += ',"nextCursor":' + compact(names[end])
    if peer.modern:
        tail += ',"ttlMs":0,"cacheScope":"private"'  # the lists change at run time
    return result(peer, _members(key, map(table.get, names[start:end]), tail, server.closed_world))


def _members(key: str, entries: "Iterator[Tool | None]", tail: str, closed_world: bool) -> "Iterator[str]":
    yield f'"{key}":['
    with borrow("mcp_server.schema") as schema:
        # An entry may go while the list is being sent. A variable for it would keep its code in memory.
        descriptions = map(lambda each: _describe(each, schema, closed_world), filter(None, entries))  # noqa: C417
        for index, described in enumerate(descriptions):
            if index:
                yield ","
            yield from _written(described)
            described.clear()
    yield tail


def _written(value: "Any") -> "Iterator[str]":
    """In one piece, unless the heap has no gap of that size."""
    try:
        yield compact(value)
        return
    except MemoryError:
        if not (value and isinstance(value, dict)):
            raise
    drop_idle()
    for index, name in enumerate(value):
        yield ("," if index else "{") + compact(name) + ":"
        yield from _written(value[name])
    yield "}"


def _describe(entry: "Tool", schema: "Any", closed_world: bool) -> "dict[str, Any]":
    described: dict[str, Any] = {"name": entry.name, "description": entry.description}
    if entry.title:
        described["title"] = entry.title
    if entry.uri:
        described["uriTemplate" if "{" in entry.uri else "uri"] = entry.uri
        if entry.mime_type:
            described["mimeType"] = entry.mime_type
    elif entry.kind == "prompts":
        described["arguments"] = [
            {"name": param.name, "description": param.description, "required": param.default is ...}
            for param in entry.params
        ]
    else:
        described["inputSchema"] = schema.of_object(entry.params)
        described["annotations"] = _hints(entry, closed_world)
        if entry.output:
            described["outputSchema"] = schema.of_object(entry.output, nullable=True)
    return described


def _hints(tool: "Tool", closed_world: bool) -> "dict[str, bool]":
    """Only what differs from the specification's defaults: each byte costs tokens in every chat."""
    hints = {}
    if tool.read_only:
        hints["readOnlyHint"] = True
    elif tool.idempotent:
        hints["idempotentHint"] = True
    if not tool.read_only and (closed_world if tool.destructive is None else not tool.destructive):
        hints["destructiveHint"] = False
    if closed_world if tool.open_world is None else not tool.open_world:
        hints["openWorldHint"] = False
    return hints
