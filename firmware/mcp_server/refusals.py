"""The ends of a request that did not go well."""

from mcp_server.port import const, sleep_ms, ticks_diff, ticks_ms
from mcp_server.rpc import refusal
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mcp_server.connection import Connection

_QUIET_MS = const(100)
_LINGER_MS = const(2000)
_TIMED_OUT = const(408)
_OVERTAKEN = const(409)
_CANCELLED = const(499)
_STATUSES = (
    b"400 Bad Request\r\n|401 Unauthorized\r\nWWW-Authenticate: Bearer\r\n|403 Forbidden\r\n|"
    b"404 Not Found\r\n|405 Method Not Allowed\r\nAllow: POST\r\n|408 Request Timeout\r\n|"
    b"409 Conflict\r\n|413 Content Too Large\r\n|431 Request Header Fields Too Large\r\n|"
    b"500 Internal Server Error\r\n|501 Not Implemented\r\n|"
)


def status_lines(connection: "Connection") -> bytes:
    """The status and its reason, and any header that this status calls for."""
    code = b"%d " % connection.status
    at = _STATUSES.find(code)
    lines = _STATUSES[at : _STATUSES.find(b"|", at)] if at >= 0 else code + b"\r\n"
    return lines.replace(b"POST", b"GET") if b" /health" in connection.line else lines


async def linger(connection: "Connection") -> None:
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
        status, words = 500, "The reply failed: see the device's log"
    elif connection.dropped == _OVERTAKEN:
        status, words = _OVERTAKEN, "Not run: stop was called while this call was waiting"
    else:
        status, words = connection.dropped, "The request did not arrive whole in time: send it again"
    if not connection.torn:
        with borrow("mcp_server.replies") as replies:
            if status == _CANCELLED:
                connection.stream.write(replies.ending(connection))  # a cancelled request gets no message
            elif status in (500, _TIMED_OUT, _OVERTAKEN) and not connection.streaming:
                body = refusal(connection, status, words).encode()
                connection.stream.write(replies.head(connection, len(body)) + body)
