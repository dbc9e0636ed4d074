"""What clients of the older revisions ask us to remember: a log level, and resources to watch."""

from mcp_server.port import const
from mcp_server.rpc import INVALID_PARAMS, META, error, result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.context import Call
    from mcp_server.protocol import Peer
    from mcp_server.rpc import Reply

LEVELS = ("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")
_LONGEST_SESSION = const(64)
_MOST = const(16)
_LONGEST_URI = const(200)


def answer(peer: "Peer", method: str, params: "dict[str, Any]") -> "Reply":
    server = peer.server
    if len(peer.session or b"") > _LONGEST_SESSION:
        return error(peer, INVALID_PARAMS, "Mcp-Session-Id is not one that this server issued")
    uri: Any
    if method == "logging/setLevel":
        uri, level = "", params.get("level")
        if level not in LEVELS:
            return error(peer, INVALID_PARAMS, "level must be one of " + ", ".join(LEVELS))
    else:
        uri, level = params.get("uri"), ""
        if not (isinstance(uri, str) and ":" in uri and len(uri.encode()) <= _LONGEST_URI):
            return error(peer, INVALID_PARAMS, f"uri must be a URI of at most {_LONGEST_URI} bytes")
    wishes = [wish for wish in server.wishes if wish[0] != peer.session or wish[1] != uri]
    if method != "resources/unsubscribe":
        if len(wishes) >= _MOST:
            # Clients vanish without a word, so the oldest wish of one that is not listening gives way.
            listening = [other.session for other in server.subscriptions]
            stale = [wish for wish in wishes if wish[0] not in listening]
            if not stale:
                return error(peer, INVALID_PARAMS, f"At most {_MOST} subscriptions are kept: end one first")
            wishes.remove(stale[0])
        wishes.append((peer.session, uri, level))
    server.wishes = tuple(wishes)
    for other, (topics, _) in server.subscriptions.items():
        if uri and topics and other.session == peer.session and not other.modern:
            topics[:] = [topic for topic in topics if topic != uri] + [uri] * (
                method == "resources/subscribe"
            )
    return result(peer, "")


def wants_log(call: "Call", level: str) -> bool:
    if level not in LEVELS:
        raise ValueError("level must be one of " + ", ".join(LEVELS))
    peer = call.peer
    least = call.meta.get(META + "logLevel") if peer.modern else "info"
    for session, uri, wished in peer.server.wishes:
        if session == peer.session and not (uri or peer.modern):
            least = wished
    return least in LEVELS and LEVELS.index(level) >= LEVELS.index(least)
