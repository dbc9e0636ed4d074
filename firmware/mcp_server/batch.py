"""JSON-RPC batches, which only 2025-03-26 has."""

from mcp_server.port import const, sleep_ms
from mcp_server.protocol import answer
from mcp_server.rpc import INVALID_REQUEST, error, ident_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

    from mcp_server.protocol import Peer
    from mcp_server.rpc import Reply

_MOST_MESSAGES = const(64)  # their replies are held until the last is made


async def answer_all(peer: "Peer", messages: "list[Any]") -> "Reply | None":
    # A session id starts with its revision. A client that states none counts as 2025-03-26.
    if (peer.version or peer.session or b"2025-03-26")[:10] > b"2025-03-26":
        return error(peer, INVALID_REQUEST, "Only revision 2025-03-26 has batches", 400)
    if not 0 < len(messages) <= _MOST_MESSAGES:
        return error(peer, INVALID_REQUEST, f"A batch holds 1 to {_MOST_MESSAGES} messages", 400)
    replies = []
    for message in messages:
        await sleep_ms(0)
        reply: Any
        if isinstance(message, dict) and message.get("method") != "initialize":
            reply = answer(peer, message)
        else:
            peer.ident = ident_of(message.get("id")) if isinstance(message, dict) else ""
            reply = error(peer, INVALID_REQUEST, "A batch holds messages, and never initialize")
        if isinstance(reply, list):
            reply = await reply[0]
        if reply:
            replies.append(reply)
    peer.status = 200
    return _array(replies) if replies else None


def _array(replies: "list[Reply]") -> "Iterator[str]":
    for index, reply in enumerate(replies):
        yield "," if index else "["
        yield from (reply,) if isinstance(reply, str) else reply
    yield "]"
