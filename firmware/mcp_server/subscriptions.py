"""A lasting stream of change notices. This is all that stays in RAM while one is open."""

from mcp_server.port import const, sleep_ms
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mcp_server.protocol import Peer

_STEP_MS = const(100)
_QUIET_STEPS = const(150)  # a write is the only way to find that a client has vanished


async def stream(
    peer: "Peer", topics: "list[str]", opening: "str | None", closing: "str | None"
) -> "str | None":
    """Lasts until the client goes, or `server.subscriptions` loses this peer."""
    server = peer.server
    due: list[str] = []
    try:
        server.subscriptions[peer] = topics, due
        server.waiting.append(peer)
        peer.watched = True
        with borrow("mcp_server.subscriptions"):  # so that other streams share this copy
            await peer.emit(opening)
            quiet = 0
            while peer in server.subscriptions:
                await sleep_ms(_STEP_MS)
                quiet += 1
                if due or quiet == _QUIET_STEPS:
                    quiet = 0
                    await peer.emit(_notice(peer, due.pop(0)) if due else None)
    finally:
        server.subscriptions.pop(peer, None)
        if peer in server.waiting:
            server.waiting.remove(peer)
    return closing


def _notice(peer: "Peer", topic: str) -> str:
    with borrow("mcp_server.listening") as listening:
        return listening.notice(peer, topic)
