"""One client's socket. The everyday request is served here, and every other by `routes`."""

from asyncio import CancelledError

from mcp_server.port import const, readable, sleep_ms, stream_of, ticks_ms, writable
from mcp_server.protocol import answer_body
from mcp_server.request import NAMES, everyday_length, parse_head
from mcp_server.rpc import encode
from ondemand import borrow, drop_idle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.listener import Listener
    from mcp_server.rpc import Reply

BUFFER_BYTES = const(1024)
_GATE_MS = const(20)
_OK = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: "
_OUT_OF_MEMORY = (
    b"HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Type: application/json\r\n"
    b"Content-Length: 78\r\n\r\n"
    b'{"jsonrpc":"2.0","error":{"code":-32603,"message":"Out of memory: try again"}}'
)

# All connections share it, each between two awaits, so an idle one holds no buffer.
_buffer = bytearray(BUFFER_BYTES)


class Connection:
    """Also the protocol's `Peer`."""

    version: "Any"
    session: "Any"
    mirrored_method: "Any"
    mirrored_name: "Any"
    # Rarely set, so they stay on the class.
    dropped = 0
    question: "Any" = None
    watched = False
    torn = False  # half a write has gone out, so nothing else can follow
    ident = ""
    modern = False

    def __init__(self, listener: "Listener", sock: "Any") -> None:
        self.listener = listener
        self.server = listener.server
        self.sock = sock
        self.stream = stream_of(sock)
        self.task: Any = None
        self.unread: Any = b""
        self.persistent = True
        self.issued = b""
        self.streaming = False  # the head of a reply without a length has gone out
        self._reset()

    def _reset(self) -> None:
        self.line: Any = b""
        self.headers: Any = None
        self.head_bytes = 0
        self.status = 200
        self.since_ms: Any = ticks_ms()
        self.timed = False  # whether the client has 5 s from `since_ms` to send, or to take, what is due

    async def run(self) -> None:
        try:
            while self.persistent:
                # Pipelined requests take turns with other clients.
                await (sleep_ms(0) if self.unread else readable(self.sock))
                await self._exchange()
                self._reset()
        except Exception as failure:  # two clauses, since a tuple of types would need memory
            self._last_words(failure)
        except CancelledError as failure:
            self._last_words(failure)
        finally:
            self.listener.connections.remove(self)
            self.stream.close()
            self.sock.close()

    async def _exchange(self) -> None:
        """Apart from `run`, whose frame would keep the last request and reply alive while it is idle."""
        self.since_ms = ticks_ms()
        self.timed = True
        self.headers = [None] * len(NAMES)
        while not parse_head(self, _buffer, self.fill()):
            await readable(self.sock)
        length = everyday_length(self)
        while len(self.unread) < length:
            await readable(self.sock)
            self.receive()
        self.timed = False
        if self.server.gate and length:
            if length > 0:
                self.headers = None
            while not self.server.gate.admits(self):
                await sleep_ms(_GATE_MS)
        reply: Any
        if length > 0:
            reply = answer_body(self, self.take(length))
        else:
            reply = self._route() if length else '{"status":"ok"}'
        while isinstance(reply, list):  # also overwrites the slot of the stack that still holds the body
            reply = await reply[0]
            if type(reply) is bytearray:  # a long body, now that the code that read it can go
                reply = answer_body(self, reply)
        usual = self.persistent and length >= 0 and self.status == 200 and type(reply) is str
        if usual and not (self.streaming or self.issued or self.listener.crowded):
            reply = encode(reply)
            reply = b"".join((_OK, b"%d\r\n\r\n" % len(reply), reply))
            sent = self.stream.write(reply) or 0
            if sent < len(reply):
                await self.write(reply[sent:])
        else:
            await self.emit(reply, True)

    def _route(self) -> "Any":
        self.timed = True
        with borrow("mcp_server.routes") as routes:
            return routes.answer(self)

    def fill(self) -> int:
        """Puts `unread` into the buffer, and then what has arrived. Returns the length."""
        end = 0
        room: Any = _buffer
        if self.unread:
            end = len(self.unread)
            _buffer[:end] = self.unread
            room = memoryview(_buffer)[end:]
        count = self.stream.readinto(room) if end < BUFFER_BYTES else None
        # A client may send its last requests and close its side: those are still answered.
        if count == 0 and (self.line or _buffer.find(b"\n", 0, end) < 0):
            raise EOFError
        return end + (count or 0)

    def receive(self) -> None:
        end = self.fill()
        if end:
            self.unread = _buffer[:end]

    def take(self, most: int) -> "Any":
        """Up to `most` bytes from the front of `unread`."""
        data = self.unread
        if len(data) > most:
            self.unread = data[most:]
            return data[:most]
        self.unread = b""
        return data

    async def write(self, data: "Any") -> None:
        self.since_ms = ticks_ms()
        self.timed = self.torn = True
        while (sent := self.stream.write(data) or 0) < len(data):
            data = memoryview(data)[sent:]
            await writable(self.sock)
        self.timed = self.torn = False

    async def emit(self, message: "Reply | None", last: bool = False) -> None:
        """Sends the reply, or an event ahead of it. An event of None is a sign of life."""
        with borrow("mcp_server.replies") as replies:
            await (replies.finish if last else replies.event)(self, message)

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
            elif not isinstance(failure, (OSError, EOFError)) and (self.timed or self.line):
                with borrow("mcp_server.refusals") as refusals:
                    refusals.cut_short(self, failure)
            # Closing with input unread would reset the connection, and the reply could be lost.
            for _ in range(16):
                self.stream.readinto(_buffer)
            if isinstance(failure, MemoryError):
                drop_idle()
        except Exception:
            pass
