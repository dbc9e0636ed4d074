"""The head of an HTTP/1.1 request, parsed in place. Headers that we do not use are never copied."""

from hashlib import sha256

from mcp_server.port import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mcp_server.connection import Connection

_LONGEST_HEAD = const(8192)
_CR = const(13)
_SPACE = const(32)
_LOWER_CASE = const(0x20)

# A request's `headers` is a list of their values, in this order.
NAMES = (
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
# Keyed by first letter and length, which costs less than making and folding a string for each line.
_SLOTS = {name[0] << 10 | len(name): slot for slot, name in enumerate(NAMES)}


def parse_head(request: "Connection", buffer: bytearray, end: int) -> bool:
    """Takes the whole lines of `buffer[:end]`, and leaves the rest in `unread`.

    True once the head has ended, or is found to be bad: `status` then says how.
    """
    headers = request.headers
    find = buffer.find
    slot_of = _SLOTS.get
    begun = request.line
    start = 0
    ended = False
    while not ended and (stop := find(b"\n", start, end)) >= 0:
        if begun and (colon := find(b":", start, stop)) > start:
            slot = slot_of((buffer[start] | _LOWER_CASE) << 10 | colon - start)
            if slot is not None and (
                buffer.startswith(NAMES[slot], start) or buffer[start:colon].lower() == NAMES[slot]
            ):
                # Cut close, so that `strip` seldom has to make a second copy.
                first = colon + 2 if buffer[colon + 1] == _SPACE else colon + 1
                value = buffer[first : stop - 1 if buffer[stop - 1] == _CR else stop].strip()
                if headers[slot] is not None and headers[slot] != value:
                    value = headers[slot] + b"," + value  # as RFC 9110 joins a repeated field
                headers[slot] = value
            elif buffer[colon - 1] <= _SPACE:
                request.status = 400
        else:
            last = stop - 1 if stop > start and buffer[stop - 1] == _CR else stop
            if not begun:  # blank lines may come before a request
                begun = request.line = buffer[start:last]
            elif last == start:
                ended = True
            else:
                request.status = 400
        start = stop + 1
    request.unread = buffer[start:end]
    if not start and end == len(buffer):
        # A line that fills the buffer, such as a browser's cookies, goes on under a name that we ignore.
        if not begun or buffer[: find(b":")].lower() in NAMES:
            request.status = 431
        request.unread = b"x:"
        start = end - 2
    request.head_bytes += start
    if request.head_bytes > _LONGEST_HEAD:
        request.status = 431
    return ended or request.status != 200


def everyday_length(request: "Connection") -> int:
    """The length of a small, admitted `POST /mcp`; 0 for `GET /health`; -1 for all that needs thought."""
    authorization, connection, digits, expect, host, method, name, version, session, origin, coding = (
        request.headers
    )
    request.mirrored_method = method
    request.mirrored_name = name
    request.version = version
    request.session = session
    listener = request.listener
    if request.status != 200 or origin is not None or coding is not None or expect:
        return -1
    if connection == b"close":
        request.persistent = False
    elif connection and connection != b"keep-alive":
        return -1
    if not (listener.digest or host == listener.good_host):
        return -1
    if digits is None:
        return 0 if request.line == b"GET /health HTTP/1.1" else -1
    if request.line != b"POST /mcp HTTP/1.1" or not digits.isdigit():
        return -1
    # Comparing digests takes a time that says nothing of the token.
    if listener.digest and sha256(authorization or b"").digest() != listener.digest:
        return -1
    length = int(digits)
    return length if 0 < length <= listener.small_body else -1
