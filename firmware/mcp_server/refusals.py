"""Says no, in words that a person or a model can act on."""

from mcp_server.port import const
from mcp_server.rpc import INVALID_REQUEST, error
from mcp_server.wire import encode
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mcp_server.connection import Connection

_TIMED_OUT = const(408)
_CANCELLED = const(499)


async def refuse(connection: "Connection", status: int, words: str) -> None:
    if connection.length and status in (401, 403, 404, 405) and len(connection.unread) >= connection.length:
        connection.take(connection.length)  # the body is here already, so the connection can go on
        connection.drained = True
    fields = b""
    if status == 401:
        fields = b"WWW-Authenticate: Bearer\r\n"
    elif status == 405:
        fields = b"Allow: GET\r\n" if connection.path == b"/health" else b"Allow: POST\r\n"
    with borrow("mcp_server.replies") as replies:
        await replies.send(connection, status, _body(connection, words), fields)


def interrupted(connection: "Connection") -> None:
    """One write, with no waiting, before the connection closes."""
    connection.persistent = False
    with borrow("mcp_server.replies") as replies:
        if connection.dropped == _CANCELLED:
            connection.stream.write(replies.ending(connection))  # a cancelled request gets no message
        elif connection.dropped == _TIMED_OUT and not connection.streaming:
            body = _body(connection, "The request did not arrive whole within 5 seconds")
            connection.stream.write(replies.head(connection, _TIMED_OUT, len(body)) + body)


def _body(connection: "Connection", words: str) -> bytes:
    return encode(error(connection, INVALID_REQUEST, words))
