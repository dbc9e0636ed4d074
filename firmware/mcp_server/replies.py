"""Every HTTP reply but the small, plain 200: other statuses, replies in pieces, and event streams."""

from mcp_server.port import const, sleep_ms, ticks_diff, ticks_ms
from mcp_server.rpc import encode, refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.connection import Connection
    from mcp_server.rpc import Reply

_CHUNK_BYTES = const(700)
_QUIET_MS = const(100)
_LINGER_MS = const(2000)
_TIMED_OUT = const(408)
_CANCELLED = const(499)
_JSON = b"Content-Type: application/json\r\n"
_EVENTS = b"Content-Type: text/event-stream\r\nCache-Control: no-cache\r\nX-Accel-Buffering: no\r\n"
_REASONS = (
    b"200 OK\r\n202 Accepted\r\n400 Bad Request\r\n401 Unauthorized\r\n403 Forbidden\r\n404 Not Found\r\n"
    b"405 Method Not Allowed\r\n408 Request Timeout\r\n413 Content Too Large\r\n"
    b"431 Request Header Fields Too Large\r\n500 Internal Server Error\r\n501 Not Implemented\r\n"
)


def _head(connection: "Connection", length: "int | None", fields: bytes) -> bytes:
    """Without a length, the body follows in chunks."""
    code = b"%d " % connection.status
    at = _REASONS.find(code)
    line = _REASONS[at : _REASONS.find(b"\n", at) + 1] if at >= 0 else code + b"\r\n"
    if connection.status == 401:
        fields += b"WWW-Authenticate: Bearer\r\n"
    elif connection.status == 405:
        fields += b"Allow: GET\r\n" if b" /health" in connection.line else b"Allow: POST\r\n"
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
        await connection.write(_head(connection, 0, b""))
    else:
        rest = await _pour(connection, reply, b"", _JSON)
        if connection.streaming:
            await _chunk(connection, rest, _JSON)
        else:
            head = _head(connection, len(rest), _JSON)
            await connection.write(head if connection.line.startswith(b"HEAD ") else head + rest)
    if connection.streaming:
        await connection.write(_ending(connection))
        connection.streaming = False
    if connection.status >= 400 and not connection.persistent:
        await _linger(connection)


async def _linger(connection: "Connection") -> None:
    """Reads on while the client is still sending: a close now would reset it, and lose the reply."""
    began_ms = heard_ms = ticks_ms()
    connection.torn = True
    while ticks_diff(ticks_ms(), heard_ms) < _QUIET_MS and ticks_diff(ticks_ms(), began_ms) < _LINGER_MS:
        connection.unread = b""
        if connection.fill():
            heard_ms = ticks_ms()
            await sleep_ms(0)
        else:
            await sleep_ms(10)


def cut_short(connection: "Connection", failure: BaseException) -> None:
    """One write, with no waiting, before the connection closes."""
    connection.persistent = False
    if isinstance(failure, Exception):
        connection.server.on_error(failure)
    if connection.torn:
        return
    if connection.dropped == _CANCELLED:
        connection.stream.write(_ending(connection))  # a cancelled request gets no message
    elif not connection.streaming and (connection.dropped == _TIMED_OUT or isinstance(failure, Exception)):
        if connection.dropped:
            body = refusal(
                connection, _TIMED_OUT, "The request did not arrive whole within 5 seconds"
            ).encode()
        else:
            body = refusal(connection, 500, "The reply failed: see the device's log").encode()
        connection.stream.write(_head(connection, len(body), _JSON) + body)


async def event(connection: "Connection", message: "Reply | None") -> None:
    if message is None:
        data = b":"
    else:
        data = await _pour(connection, message, b"event: message\ndata: ", _EVENTS)
    await _chunk(connection, data + b"\n\n", _EVENTS)


def _ending(connection: "Connection") -> bytes:
    """What ends a stream, or stands for one that never began."""
    if not connection.streaming:
        return _head(connection, 0, _EVENTS)
    return b"0\r\n\r\n" if _takes_chunks(connection) else b""


async def _pour(connection: "Connection", pieces: "Any", start: bytes, fields: bytes) -> bytes:
    """Sends full chunks, and returns what is left."""
    held = [start]
    size = 0
    try:
        for piece in (pieces,) if isinstance(pieces, str) else pieces:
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
    start = b"" if connection.streaming else _head(connection, None, fields)
    if not _takes_chunks(connection):
        data = start + data
    else:
        data = b"".join((start, b"%x\r\n" % len(data), data, b"\r\n"))
    connection.streaming = True
    try:
        await connection.write(data)
    except OSError:
        connection.timed = connection.torn = False
        raise
