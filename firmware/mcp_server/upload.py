"""Request bodies that do not arrive in one small piece: long, chunked, or for a route of their own."""

from mcp_server.port import const, sleep_ms
from mcp_server.request import Refusal
from mcp_server.wire import encode
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Awaitable, Callable

    from mcp_server.connection import Connection

_LARGE = const(2048)
_LONGEST_LINE = const(512)


class Upload:
    """What a route's handler gets: `method`, `path`, `authorization`, `length`, `read` and `reply`."""

    replied = False

    def __init__(self, connection: "Connection", patient: bool) -> None:
        if connection.coding is not None and connection.coding.lower() != b"chunked":
            raise Refusal(501, "The only transfer coding that is understood is chunked")
        self.connection = connection
        self.patient = patient  # whether each piece has 5 s of its own
        self.method = connection.method
        self.path = connection.path
        self.authorization = connection.authorization and bytes(connection.authorization)
        self.length = self.left = connection.length

    async def read(self) -> bytes:
        """The next piece of the body, at most 1 KiB, or b"" at its end."""
        connection = self.connection
        if connection.expect and not connection.old_http:
            connection.expect = None
            connection.stream.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        if self.patient:
            connection.start_timer()
        if not (self.left or connection.drained):
            await self._next_chunk()
        while self.left and not connection.unread:
            await connection.read_more()
        piece = bytes(connection.take(self.left))
        self.left -= len(piece)
        if not (self.left or connection.coding):
            connection.drained = True
        connection.timed = not self.patient
        return piece

    async def reply(self, status: int, body: "str | bytes" = b"") -> None:
        self.replied = True
        with borrow("mcp_server.replies") as replies:
            await replies.send(self.connection, status, encode(body) if isinstance(body, str) else body)

    async def _next_chunk(self) -> None:
        if self.length and await self._line():
            raise Refusal(400, "A chunk is longer than its size")
        digits = (await self._line()).split(b";")[0].strip()
        if not 0 < len(digits) <= 20 or digits.strip(b"0123456789abcdefABCDEF"):
            raise Refusal(400, "A chunk must start with its size in hexadecimal")
        self.left = int(digits, 16)
        self.length += self.left
        if not self.left:
            while await self._line():
                pass  # trailers
            self.connection.drained = True

    async def _line(self) -> bytes:
        connection = self.connection
        while b"\n" not in connection.unread:
            if len(connection.unread) > _LONGEST_LINE:
                raise Refusal(400, "A line between chunks is too long")
            await connection.read_more()
        return bytes(connection.take(connection.unread.find(b"\n") + 1)).strip()


async def answer_large(connection: "Connection") -> "Any":
    listener = connection.listener
    upload = Upload(connection, patient=False)
    body = None
    size = 0
    try:
        while not connection.drained:
            if upload.length > listener.max_body:
                raise Refusal(413, f"The body is over {listener.max_body} bytes: send less at a time")
            if upload.length > _LARGE and listener.large_body is not connection:
                await _take_turn(connection)
            if body is None:
                body = bytearray(upload.length)  # a chunked one starts empty, and grows
            piece = await upload.read()
            body[size : size + len(piece)] = piece
            size += len(piece)
        return connection.answer_body(body or b"")
    finally:
        if listener.large_body is connection:
            listener.large_body = None


async def _take_turn(connection: "Connection") -> None:
    listener = connection.listener
    if listener.large_body:
        # Whoever is ahead has 5 s at most, and that wait is not this client's fault.
        connection.start_timer()
        while listener.large_body:
            await sleep_ms(10)
        connection.start_timer()
    listener.large_body = connection


async def hand_over(connection: "Connection", handler: "Callable[[Upload], Awaitable[None]]") -> None:
    upload = Upload(connection, patient=True)
    connection.timed = False
    try:
        await handler(upload)
    except (MemoryError, EOFError):
        raise
    except Exception as failure:
        connection.server.on_error(failure)
    if not upload.replied:
        raise Refusal(500, "The route failed: see the device's log")
