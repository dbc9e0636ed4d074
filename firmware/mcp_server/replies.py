"""Every HTTP reply but the small, plain 200: other statuses, replies in pieces, and event streams."""

from mcp_server.port import sleep_ms
from mcp_server.rpc import encode
from ondemand import SMALL_HEAP, borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.connection import Connection
    from mcp_server.rpc import Reply

_CHUNK_BYTES = 500 if SMALL_HEAP else 900
_JSON = b"Content-Type: application/json\r\n"
_EVENTS = b"Content-Type: text/event-stream\r\nCache-Control: no-cache\r\nX-Accel-Buffering: no\r\n"


def head(connection: "Connection", length: "int | None", fields: bytes = _JSON) -> bytes:
    """Without a length, the body follows in chunks."""
    line = b"200 OK\r\n" if connection.status == 200 else b"202 Accepted\r\n"
    if connection.status not in (200, 202):
        with borrow("mcp_server.refusals") as refusals:
            line = refusals.status_lines(connection)
    if connection.issued:
        fields += b"Mcp-Session-Id: " + connection.issued + b"\r\n"
        connection.issued = b""
    if connection.listener.crowded:
        connection.persistent = False
    if not connection.persistent:
        fields += b"Connection: close\r\n"  # closing unannounced breaks most clients
    if length is not None:
        fields += b"Content-Length: %d\r\n" % length
    elif _takes_chunks(connection):
        fields += b"Transfer-Encoding: chunked\r\n"
    return b"".join((b"HTTP/1.1 ", line, fields, b"\r\n"))


def _takes_chunks(connection: "Connection") -> bool:
    return not connection.line.endswith(b"1.0")


async def finish(connection: "Connection", reply: "Reply | None") -> None:
    if not connection.status:
        return  # a route has replied for itself
    if connection.streaming:
        if reply:
            await event(connection, reply)
    elif reply is None:
        connection.status = 202
        await connection.write(head(connection, 0, b""))
    else:
        rest = await _pour(connection, reply, b"", _JSON)
        if connection.streaming:
            await _chunk(connection, rest, _JSON)
        else:
            rest.insert(0, head(connection, sum(map(len, rest))))
            await _send(connection, rest[:1] if connection.line.startswith(b"HEAD ") else rest)
    if connection.streaming:
        await connection.write(ending(connection))
        connection.streaming = False
    if connection.status >= 400 and not connection.persistent:
        with borrow("mcp_server.refusals") as refusals:
            await refusals.linger(connection)


async def event(connection: "Connection", message: "Reply | None") -> None:
    if message is None:
        parts = [b":"]
    else:
        parts = await _pour(connection, message, b"event: message\ndata: ", _EVENTS)
    parts.append(b"\n\n")
    await _chunk(connection, parts, _EVENTS)


def ending(connection: "Connection") -> bytes:
    """What ends a stream, or stands for one that never began."""
    if not connection.streaming:
        return head(connection, 0, _EVENTS)
    return b"0\r\n\r\n" if _takes_chunks(connection) else b""


async def _pour(connection: "Connection", pieces: "Any", start: bytes, fields: bytes) -> "list[bytes]":
    """Sends full chunks, and returns what is left."""
    held = [start]
    size = 0
    try:
        for piece in (pieces,) if isinstance(pieces, str) else pieces:
            if size >= _CHUNK_BYTES:
                await _chunk(connection, held, fields)
                size = 0
                await sleep_ms(0)
            elif not piece:
                await sleep_ms(0)  # the source is working, and has nothing yet
            held.append(encode(piece))
            size += len(held[-1])
    finally:
        if hasattr(pieces, "close"):
            pieces.close()
    return held


async def _chunk(connection: "Connection", parts: "list[bytes]", fields: bytes) -> None:
    """Sends `parts` as one chunk, and empties the list."""
    # A handler's tasks may emit at once, and only one task may wait on a socket.
    while connection.torn:
        await sleep_ms(10)
    if _takes_chunks(connection):
        parts.insert(0, b"%x\r\n" % sum(map(len, parts)))
        parts.append(b"\r\n")
    if not connection.streaming:
        parts.insert(0, head(connection, None, fields))
    await _send(connection, parts)
    connection.streaming = True


async def _send(connection: "Connection", parts: "list[bytes]") -> None:
    """In one write, unless the heap has no gap of that size. Empties the list."""
    try:
        parts[:] = [b"".join(parts)]
    except MemoryError:
        pass
    try:
        while parts:
            await connection.write(parts.pop(0))
            connection.torn = bool(parts)
    except OSError:
        connection.timed = connection.torn = False
        raise
