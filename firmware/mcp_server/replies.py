"""Every HTTP reply but the small, plain 200: other statuses, replies in pieces, and event streams."""

from mcp_server.port import const, sleep_ms
from mcp_server.wire import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.connection import Connection
    from mcp_server.rpc import Reply

_CHUNK_BYTES = const(700)
_LINGER_STEPS = const(200)
_JSON = b"Content-Type: application/json\r\n"
_EVENTS = b"Content-Type: text/event-stream\r\nCache-Control: no-cache\r\nX-Accel-Buffering: no\r\n"
_REASONS = (
    b"200 OK\r\n202 Accepted\r\n400 Bad Request\r\n401 Unauthorized\r\n403 Forbidden\r\n404 Not Found\r\n"
    b"405 Method Not Allowed\r\n408 Request Timeout\r\n413 Content Too Large\r\n"
    b"431 Request Header Fields Too Large\r\n500 Internal Server Error\r\n501 Not Implemented\r\n"
)


def head(connection: "Connection", status: int, length: "int | None", fields: bytes = _JSON) -> bytes:
    """Without a length, the body follows in chunks."""
    code = b"%d " % status
    at = _REASONS.find(code)
    line = _REASONS[at : _REASONS.find(b"\n", at) + 1] if at >= 0 else code + b"\r\n"
    if connection.issued:
        fields += b"Mcp-Session-Id: " + connection.issued + b"\r\n"
        connection.issued = b""
    if connection.listener.crowded or not connection.drained:
        connection.persistent = False
    if not connection.persistent:
        fields += b"Connection: close\r\n"  # closing unannounced breaks most clients
    if length is not None:
        fields += b"Content-Length: %d\r\n" % length
    elif not connection.old_http:
        fields += b"Transfer-Encoding: chunked\r\n"
    return b"".join((b"HTTP/1.1 ", line, fields, b"\r\n"))


async def send(connection: "Connection", status: int, body: bytes, fields: bytes = b"") -> None:
    start = head(connection, status, len(body), (_JSON if body else b"") + fields)
    await connection.write(start if connection.method == b"HEAD" else start + body)
    if not connection.drained:
        await _linger(connection)


async def _linger(connection: "Connection") -> None:
    """Reads on while the client is still sending: a close now would reset it, and lose the reply."""
    quiet = 0
    for _ in range(_LINGER_STEPS):
        connection.unread = b""
        arrived = [connection.fill(True) for _ in range(16)]
        quiet = 0 if any(arrived) else quiet + 1
        if quiet == 10:
            return
        await sleep_ms(0 if arrived[-1] else 10)


async def finish(connection: "Connection", reply: "Reply | None") -> None:
    if connection.streaming:
        if reply:
            await event(connection, reply)
    elif reply is None:
        await send(connection, 202, b"")
    elif isinstance(reply, str):
        await send(connection, connection.status, encode(reply))
    else:
        rest = await _pour(connection, reply, b"", _JSON)
        if connection.streaming:
            await _chunk(connection, rest, _JSON)
        else:
            await send(connection, connection.status, rest)
    if connection.streaming:
        await connection.write(ending(connection))
        connection.streaming = False


async def event(connection: "Connection", message: "Reply | None") -> None:
    if message is None:
        data = b":"
    else:
        pieces = (message,) if isinstance(message, str) else message
        data = await _pour(connection, pieces, b"event: message\ndata: ", _EVENTS)
    await _chunk(connection, data + b"\n\n", _EVENTS)


def ending(connection: "Connection") -> bytes:
    """What ends a stream, or stands for one that never began."""
    if not connection.streaming:
        return head(connection, 200, 0, _EVENTS)
    return b"" if connection.old_http else b"0\r\n\r\n"


async def _pour(connection: "Connection", pieces: "Any", start: bytes, fields: bytes) -> bytes:
    """Sends full chunks, and returns what is left."""
    held = [start]
    size = 0
    try:
        for piece in pieces:
            if size >= _CHUNK_BYTES:
                await _chunk(connection, b"".join(held), fields)
                held.clear()
                size = 0
                await sleep_ms(0)
            elif not piece:
                await sleep_ms(0)  # the source is working, and has nothing yet
            held.append(encode(piece))
            size += len(held[-1])
    finally:
        if hasattr(pieces, "close"):
            pieces.close()
    return b"".join(held)


async def _chunk(connection: "Connection", data: bytes, fields: bytes) -> None:
    # A handler's tasks may emit at once, and only one task may wait on a socket.
    while connection.torn:
        await sleep_ms(10)
    start = b"" if connection.streaming else head(connection, 200, None, fields)
    if connection.old_http:
        data = start + data
    else:
        data = b"".join((start, b"%x\r\n" % len(data), data, b"\r\n"))
    connection.streaming = True
    try:
        await connection.write(data)
    except OSError:
        connection.timed = connection.torn = False
        raise
