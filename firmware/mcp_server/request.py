"""The head of an HTTP/1.1 request, parsed in place. Headers that we do not use are never copied."""

from mcp_server.port import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.connection import Connection

_LONGEST_HEAD = const(8192)
_CR = const(13)
_SPACE = const(32)
_LOWER_CASE = const(0x20)

# Keyed by first letter and length, which costs less than making and folding a string for each line.
_WANTED = {
    name[0] << 10 | len(name): name
    for name in (
        b"authorization",
        b"connection",
        b"content-length",
        b"expect",
        b"host",
        b"mcp-method",
        b"mcp-name",
        b"mcp-protocol-version",
        b"mcp-session-id",
        b"origin",
        b"transfer-encoding",
    )
}


def parse_head(request: "Connection", buffer: bytearray, end: int) -> bool:
    """Takes the whole lines of `buffer[:end]`, and leaves the rest in `unread`.

    True once the head has ended, or is found to be bad: `status` then says how.
    """
    headers = request.headers
    line: Any = request.line
    start = 0
    ended = False
    while not ended:
        stop = buffer.find(b"\n", start, end)
        if stop < 0:
            break
        last = stop - 1 if stop > start and buffer[stop - 1] == _CR else stop
        if not line:  # blank lines may come before a request
            line = request.line = buffer[start:last]
        elif last == start:
            ended = True
        else:
            colon = buffer.find(b":", start, last)
            buffer[start] |= _LOWER_CASE
            name = _WANTED.get(buffer[start] << 10 | colon - start)
            if name and (buffer.startswith(name, start) or buffer[start:colon].lower() == name):
                value = buffer[colon + 2 if buffer[colon + 1] == _SPACE else colon + 1 : last].strip()
                if name in headers and headers[name] != value:
                    value = headers[name] + b"," + value  # as RFC 9110 joins a repeated field
                headers[name] = value
            elif colon <= start or buffer[colon - 1] <= _SPACE:
                request.status = 400
        start = stop + 1
    request.unread = buffer[start:end]
    if not start and end == len(buffer):
        # A line that fills the buffer, such as a browser's cookies, goes on under a name that we ignore.
        if not line or buffer[: buffer.find(b":")].lower() in _WANTED.values():
            request.status = 431
        request.unread = b"x:"
        start = end - 2
    request.head_bytes += start
    if request.head_bytes > _LONGEST_HEAD:
        request.status = 431
    return ended or request.status != 200
