"""The head of an HTTP/1.1 request, parsed in place. Headers that we do not use are never copied."""

from mcp_server.port import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_HEAD = const(8192)
_CR = const(13)
_LOWER_CASE = const(0x20)

# Keyed by first letter and length, which costs less than making and folding a string for each line.
_FIELDS = {
    (name[0] | _LOWER_CASE) << 10 | len(name): (name.lower(), name, field)
    for name, field in (
        (b"Authorization", "authorization"),
        (b"Connection", "connection"),
        (b"Content-Length", "content_length"),
        (b"Expect", "expect"),
        (b"Host", "host"),
        (b"Mcp-Method", "mirrored_method"),
        (b"Mcp-Name", "mirrored_name"),
        (b"MCP-Protocol-Version", "version"),
        (b"Mcp-Session-Id", "session"),
        (b"Origin", "origin"),
        (b"Transfer-Encoding", "coding"),
    )
}


class Refusal(BaseException):
    """An HTTP status, and words that name the cause. `except Exception` in a route lets it by."""


class Request:
    def reset(self) -> None:
        self.head_bytes = 0
        self.method = self.path = b""
        self.old_http = False
        self.authorization: Any = None
        self.connection: Any = None
        self.content_length: Any = None
        self.expect: Any = None
        self.host: Any = None
        self.mirrored_method: Any = None
        self.mirrored_name: Any = None
        self.version: Any = None
        self.session: Any = None
        self.origin: Any = None
        self.coding: Any = None

    def parse(self, buffer: bytearray, end: int) -> bool:
        """Takes the whole lines of `buffer[:end]` and leaves the rest in `unread`. True at the blank line."""
        start = 0
        complete = False
        while not complete:
            stop = buffer.find(b"\n", start, end)
            if stop < 0:
                break
            if stop - start < 2 and buffer[start] <= _CR:
                complete = bool(self.method)  # blank lines may come before a request
            elif not self.method:
                self._take_first_line(buffer, start, stop)
            else:
                colon = buffer.find(b":", start, stop)
                known = _FIELDS.get((buffer[start] | _LOWER_CASE) << 10 | colon - start)
                if known:
                    lower, usual, field = known
                    if (
                        buffer.startswith(usual, start)
                        or buffer.startswith(lower, start)
                        or buffer[start:colon].lower() == lower
                    ):
                        first = colon + 2 if buffer[colon + 1] == 0x20 else colon + 1
                        value = buffer[first : stop - 1 if buffer[stop - 1] == _CR else stop].strip()
                        earlier = getattr(self, field)
                        if earlier is not None and earlier != value:
                            value = earlier + b"," + value  # as RFC 9110 joins a repeated field
                        setattr(self, field, value)
                elif colon <= start or buffer[colon - 1] <= 0x20:
                    raise Refusal(400, "A header line must read Name: value")
            start = stop + 1
        self.unread: Any = buffer[start:end]
        if not start and end == len(buffer):
            start = self._skip_long_line(buffer)
        self.head_bytes += start
        if self.head_bytes > _LONGEST_HEAD:
            raise Refusal(431, "The request's head is over 8192 bytes")
        return complete

    def _take_first_line(self, buffer: bytearray, start: int, stop: int) -> None:
        if buffer.startswith(b"POST /mcp HTTP/1.1\r\n", start):
            self.method = b"POST"
            self.path = b"/mcp"
            return
        words = bytes(buffer[start:stop]).split()
        if len(words) != 3 or words[2] not in (b"HTTP/1.1", b"HTTP/1.0"):
            raise Refusal(400, "This port speaks plain HTTP/1.1")
        self.method = words[0]
        self.path = words[1].split(b"?")[0]
        if self.path == b"/mcp/":
            self.path = b"/mcp"
        self.old_http = words[2] == b"HTTP/1.0"

    def _skip_long_line(self, buffer: bytearray) -> int:
        """A line that fills the buffer, such as a browser's cookies, goes on under a name we ignore."""
        name = buffer[: buffer.find(b":")].lower()
        if not self.method or any(name == known[0] for known in _FIELDS.values()):
            raise Refusal(431, "The request line, or a header that we need, is over 1024 bytes")
        self.unread = b"x:"
        return len(buffer) - 2
