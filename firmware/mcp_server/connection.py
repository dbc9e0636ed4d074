"""One client's socket: reads requests, lets the right ones in, and writes the replies."""

from asyncio import CancelledError
from hashlib import sha256

from mcp_server.port import const, readable, sleep_ms, stream_of, ticks_ms, writable
from mcp_server.protocol import answer
from mcp_server.request import Refusal, Request
from mcp_server.rpc import error
from mcp_server.wire import encode, parse
from ondemand import borrow, drop_idle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.listener import Listener
    from mcp_server.rpc import Reply

_BUFFER_BYTES = const(1024)
_PARSE_ERROR = const(-32700)
_OK = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: "
_OUT_OF_MEMORY = (
    b"HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\nConnection: close\r\n"
    b"Content-Length: 78\r\n\r\n"
    b'{"jsonrpc":"2.0","error":{"code":-32603,"message":"Out of memory: try again"}}'
)

# All connections share it, each between two awaits, so an idle one holds no buffer.
_buffer = bytearray(_BUFFER_BYTES)


class Connection(Request):
    # Rarely set, so they stay on the class.
    dropped = 0
    issued = b""
    question: "Any" = None
    streaming = False  # the head of a reply without a length has gone out
    torn = False  # half a write has gone out, so nothing else can follow
    watched = False
    persistent = True

    def __init__(self, listener: "Listener", sock: "Any") -> None:
        self.listener = listener
        self.server = listener.server
        self.sock = sock
        self.stream = stream_of(sock)
        self.task: Any = None
        self.unread = b""
        self.since_ms = ticks_ms()
        self.timed = False  # the client has 5 s from `since_ms` to send or to take what is due
        self.idle = True

    async def run(self) -> None:
        try:
            while self.persistent:
                self.reset()
                self.ident = ""
                self.modern = False
                self.status = 200
                self.drained = False  # whether the whole body has been read
                self.length = 0
                try:
                    if self.unread:
                        await sleep_ms(0)  # pipelined requests take turns with other clients
                    else:
                        await readable(self.sock)
                    self.idle = False
                    self.start_timer()
                    while not self.parse(_buffer, self.fill(not self.unread)):
                        await self.read_more()
                    self._admit()
                    if self.path == b"/mcp" and self.method == b"POST":
                        if self.coding or self.expect or self.length > _BUFFER_BYTES:
                            with borrow("mcp_server.upload") as upload:
                                reply = await upload.answer_large(self)
                        else:
                            while len(self.unread) < self.length:
                                await self.read_more()
                            reply = self.answer_body(self.take(self.length))
                        if type(reply) is list:
                            reply = await reply[0]
                    elif self.path == b"/health" and self.method == b"GET" and self.drained:
                        reply = '{"status":"ok"}'
                    else:
                        with borrow("mcp_server.routes") as routes:
                            await routes.answer(self)
                        reply = False
                except Refusal as refusal:
                    with borrow("mcp_server.refusals") as refusals:
                        await refusals.refuse(self, *refusal.args)
                    reply = False
                if type(reply) is str and self.status == 200 and self._is_plain():
                    reply = encode(reply)
                    reply = b"".join((_OK, b"%d\r\n\r\n" % len(reply), reply))
                    sent = self.stream.write(reply) or 0
                    if sent < len(reply):
                        self.torn = True
                        await self.write(reply[sent:])
                elif reply is not False:
                    with borrow("mcp_server.replies") as replies:
                        await replies.finish(self, reply)
                reply = None
                self.since_ms = ticks_ms()
                self.timed = False
                self.idle = True
        except (Exception, CancelledError) as failure:
            self._last_words(failure)
        finally:
            self.close()

    def _is_plain(self) -> bool:
        return self.persistent and not (self.streaming or self.issued or self.listener.crowded)

    def start_timer(self) -> None:
        self.since_ms = ticks_ms()
        self.timed = True

    def fill(self, read: bool) -> int:
        """Puts `unread` into the buffer, then what has arrived. Returns the length."""
        end = len(self.unread)
        if end:
            _buffer[:end] = self.unread
        if read and end < _BUFFER_BYTES:
            count = self.stream.readinto(memoryview(_buffer)[end:] if end else _buffer)
            if count == 0:
                raise EOFError
            end += count or 0
        return end

    def has_hung_up(self) -> bool:
        try:
            end = self.fill(True)
        except (OSError, EOFError):
            return True
        if end:
            self.unread = _buffer[:end]
        return False

    async def read_more(self) -> None:
        await readable(self.sock)
        self.unread = _buffer[: self.fill(True)]

    def take(self, most: int) -> "Any":
        """Up to `most` bytes from the front of `unread`."""
        data = self.unread
        if len(data) > most:
            self.unread = data[most:]
            return data[:most]
        self.unread = b""
        return data

    def _admit(self) -> None:
        """Settles how the request is framed, and whether this client may make it."""
        digits = self.content_length
        self.drained = digits is None and self.coding is None
        if digits is not None:
            if self.coding is not None or not (digits.isdigit() and len(digits) < 20):
                raise Refusal(400, "Give one Content-Length in digits, or chunked coding, not both")
            self.length = int(digits)
            self.drained = not self.length
        if self.old_http or (
            self.connection and self.connection != b"keep-alive" and b"close" in self.connection.lower()
        ):
            self.persistent = False

        listener = self.listener
        token = self.server.token
        if self.origin is not None or (token is None and self.host != listener.good_host):
            with borrow("mcp_server.access") as access:
                access.check_origin_and_host(self)
        if token is not None and self.path == b"/mcp":
            # Comparing digests takes a time that says nothing of the token.
            digest = sha256(self.authorization or b"").digest()
            if token is not listener.token or digest != listener.good_digest:
                with borrow("mcp_server.access") as access:
                    access.check_token(self, digest)

    def answer_body(self, body: "Any") -> "Any":
        self.drained = True
        self.timed = False
        try:
            message = parse(body)
        except ValueError as cause:
            return error(self, _PARSE_ERROR, f"Parse error: {cause}", 400)
        return answer(self, message)

    async def write(self, data: "Any") -> None:
        self.start_timer()
        while True:
            sent = self.stream.write(data) or 0
            if sent == len(data):
                break
            data = memoryview(data)[sent:]
            self.torn = True
            await writable(self.sock)
        self.timed = self.torn = False

    async def emit(self, message: "Reply | None") -> None:
        """Sends a message ahead of the reply, or with None a sign of life, as a server-sent event."""
        with borrow("mcp_server.replies") as replies:
            await replies.event(self, message)

    def interrupt(self, why: int) -> None:
        """Ends what the connection is doing, and the connection. `why` is an HTTP status."""
        if not self.dropped:
            self.dropped = why
            self.task.cancel()

    def _last_words(self, failure: BaseException) -> None:
        try:
            if isinstance(failure, MemoryError):
                if not (self.streaming or self.torn):
                    self.stream.write(_OUT_OF_MEMORY)
                drop_idle()
            elif self.dropped and not self.torn:
                with borrow("mcp_server.refusals") as refusals:
                    refusals.interrupted(self)
            elif isinstance(failure, Exception) and not isinstance(failure, (OSError, EOFError)):
                self.server.on_error(failure)
            # Closing with input unread would reset the connection, and the reply could be lost.
            for _ in range(16):
                if not self.stream.readinto(_buffer):
                    break
        except (OSError, MemoryError):
            pass

    def close(self) -> None:
        if self in self.listener.connections:
            self.listener.connections.remove(self)
        self.stream.close()
        self.sock.close()
