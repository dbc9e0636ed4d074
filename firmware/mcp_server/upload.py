"""Request bodies that do not arrive in one small piece: long, chunked, or for a route of their own."""

from mcp_server.port import const, readable, sleep_ms, ticks_ms
from mcp_server.rpc import Final, refusal
from ondemand import borrow, drop_idle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Awaitable, Callable

    from mcp_server.connection import Connection

_LARGE = const(2048)
_LONGEST_LINE = const(512)


class Upload:
    """A route's handler uses `method`, `path`, `authorization`, `length`, `read` and `reply`."""

    authorization: "bytes | None" = None
    expected = False  # the client waits for 100 Continue

    def __init__(
        self, connection: "Connection", method: bytes, path: bytes, length: "int | None", keep: bool
    ) -> None:
        self.connection = connection
        self.method = method
        self.path = path
        self.length = self.left = length or 0
        self.chunked = length is None  # until its last chunk
        self.keep = keep
        connection.persistent = keep and length == 0

    async def read(self) -> bytes:
        """The next piece of the body, at most 1 KiB, or b"" at its end. Each piece has 5 s."""
        self._start_timer()
        piece = bytes(await self._piece())
        self.connection.timed = False
        return piece

    async def reply(self, status: int, body: "str | bytes" = b"") -> None:
        self.connection.status = status
        await self.connection.emit(body if isinstance(body, str) else body.decode(), True)
        self.connection.status = 0

    async def hand_over(self, handler: "Callable[[Upload], Awaitable[None]]") -> "Any":
        connection = self.connection
        connection.timed = False
        try:
            await handler(self)
        except Final as final:
            return final.args[0]
        except (MemoryError, EOFError):
            raise
        except Exception as failure:
            connection.server.on_error(failure)
        return connection.status and refusal(connection, 500, "The route failed: see the device's log")

    async def body(self) -> "bytearray | str":
        """The whole of an MCP message, or the reply that refuses it."""
        listener = self.connection.listener
        try:
            with borrow("mcp_server.upload"):  # so that others who wait share this copy
                return await self._whole()
        except Final as final:
            return final.args[0]
        finally:
            if listener.large_body is self:
                listener.large_body = None

    async def _whole(self) -> bytearray:
        listener = self.connection.listener
        body = bytearray()
        size = 0
        while self.left or self.chunked:
            piece = await self._piece() if self.chunked else b""  # its chunk adds to the length
            if self.length > listener.max_body:
                self._refuse(413, f"The body is over {listener.max_body} bytes: send less at a time")
            if self.length > _LARGE and listener.large_body is not self:
                await self._take_turn()
                # All at once: in a small heap, there is no room to grow it.
                drop_idle()
                begun, body = body, bytearray(listener.max_body if self.chunked else self.length)
                body[:size] = begun
                del begun
            body = body or bytearray(self.length)  # a chunked one grows from there
            piece = piece or await self._piece()
            body[size : size + len(piece)] = piece
            size += len(piece)
            if self.left and not self.chunked:
                size += self._read_into(memoryview(body)[size:])
        self.connection.timed = False
        body[size:] = b""
        return body

    def _read_into(self, room: memoryview) -> int:
        """What has already arrived of a body of known length goes straight to its place."""
        count = self.connection.stream.readinto(room) or 0
        self._count(count)
        return count

    def _count(self, size: int) -> None:
        self.left -= size
        self.connection.persistent = self.keep and not (self.left or self.chunked)

    async def _take_turn(self) -> None:
        listener = self.connection.listener
        if listener.large_body:
            self.connection.timed = False  # each of those ahead has 5 s, and is not this client's fault
            while listener.large_body:
                await sleep_ms(10)
            self._start_timer()
        listener.large_body = self

    async def _piece(self) -> "Any":
        connection = self.connection
        if self.expected:
            self.expected = False
            connection.stream.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        if self.chunked and not self.left:
            await self._next_chunk()
        while self.left and not connection.unread:
            await self._receive()
        piece = connection.take(self.left)
        self._count(len(piece))
        return piece

    async def _next_chunk(self) -> None:
        if self.length and await self._line():
            self._refuse(400, "A chunk is longer than its size")
        digits = (await self._line()).split(b";")[0].strip()
        if not 0 < len(digits) <= 20 or digits.strip(b"0123456789abcdefABCDEF"):
            self._refuse(400, "A chunk must start with its size in hexadecimal")
        self.left = int(digits, 16)
        self.length += self.left
        while self.chunked and not self.left:
            self.chunked = bool(await self._line())  # trailers, up to a blank line

    async def _line(self) -> bytes:
        connection = self.connection
        await sleep_ms(0)  # a body of many tiny chunks takes turns with the rest of the program
        while (end := connection.unread.find(b"\n", 0, _LONGEST_LINE)) < 0:
            if len(connection.unread) >= _LONGEST_LINE:
                self._refuse(400, "A line between chunks is too long")
            await self._receive()
        return bytes(connection.take(end + 1)).strip()

    async def _receive(self) -> None:
        await readable(self.connection.sock)
        self.connection.receive()

    def _start_timer(self) -> None:
        self.connection.since_ms = ticks_ms()
        self.connection.timed = True

    def _refuse(self, status: int, words: str) -> None:
        self.connection.persistent = False
        raise Final(refusal(self.connection, status, words))
