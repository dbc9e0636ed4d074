"""Who may listen for changes, and what they hear: the older revisions' GET, and `subscriptions/listen`."""

from mcp_server.port import const
from mcp_server.protocol import MOST_WAITING
from mcp_server.rpc import INVALID_PARAMS, META, compact, error
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.protocol import Answer, Peer

_MOST_STREAMS = const(3)
_MOST_URIS = const(16)
_LONGEST_URI = const(200)
_LISTS = ("tools", "prompts", "resources")


def open_stream(peer: "Peer") -> "Answer":
    """For a GET. None if there is no room."""
    if not _make_room(peer):
        return None
    server = peer.server
    topics = list(_LISTS) + [uri for session, uri, _ in server.wishes if uri and session == peer.session]
    for other, (older_topics, _) in server.subscriptions.items():
        if peer.session and other.session == peer.session:
            older_topics.clear()  # a client gets each message once, on its newest stream
    return _stream(peer, topics, None, None)


def listen(peer: "Peer", asked: "Any") -> "Answer":
    peer.session = None  # this revision has none, so a DELETE or a GET must not take the stream for its own
    uris = asked.get("resourceSubscriptions") or [] if isinstance(asked, dict) else None
    if not (isinstance(uris, list) and all(isinstance(uri, str) for uri in uris)):
        return error(peer, INVALID_PARAMS, "params.notifications must say what to listen for")
    topics = [kind for kind in _LISTS if asked.get(kind + "ListChanged") is True]
    uris = [uri for uri in uris if ":" in uri and len(uri.encode()) <= _LONGEST_URI][:_MOST_URIS]
    granted: dict[str, Any] = {kind + "ListChanged": True for kind in topics}
    if uris:
        granted["resourceSubscriptions"] = uris
    closing = '{"jsonrpc":"2.0","id":%s,"result":{"resultType":"complete",%s}}' % (peer.ident, _tag(peer))
    if granted and _make_room(peer):
        return _stream(peer, topics + uris, _acknowledgement(peer, granted), closing)
    return [_decline(peer, closing)]


def end_session(peer: "Peer") -> None:
    server = peer.server
    server.wishes = tuple(wish for wish in server.wishes if wish[0] != peer.session)
    for other in list(server.subscriptions):
        if other.session == peer.session:
            _end(other)


def notice(peer: "Peer", topic: str) -> str:
    if topic in _LISTS:
        return _notification(peer, topic + "/list_changed", {})
    return _notification(peer, "resources/updated", {"uri": topic})


def _make_room(peer: "Peer") -> bool:
    """A stream gives way if a bare GET left it open as a probe, or if its client has come back without it."""
    server = peer.server
    if len(server.subscriptions) < _MOST_STREAMS and len(server.waiting) < MOST_WAITING:
        return True
    for other in server.subscriptions if peer.session or peer.modern else ():
        if not other.modern and other.session in (None, peer.session):
            _end(other)
            return True
    return False


def _end(peer: "Peer") -> None:
    del peer.server.subscriptions[peer]
    peer.server.waiting.remove(peer)


def _stream(peer: "Peer", topics: "list[str]", opening: "str | None", closing: "str | None") -> "Answer":
    with borrow("mcp_server.subscriptions") as subscriptions:
        return [subscriptions.stream(peer, topics, opening, closing)]


async def _decline(peer: "Peer", closing: str) -> str:
    await peer.emit(_acknowledgement(peer, {}))  # the client carries on without notices
    return closing


def _acknowledgement(peer: "Peer", granted: "dict[str, Any]") -> str:
    return _notification(peer, "subscriptions/acknowledged", {"notifications": granted})


def _notification(peer: "Peer", kind: str, params: "dict[str, Any]") -> str:
    members = [compact(params)[1:-1]] if params else []
    if peer.modern:
        members.append(_tag(peer))
    return '{"jsonrpc":"2.0","method":"notifications/%s","params":{%s}}' % (kind, ",".join(members))


def _tag(peer: "Peer") -> str:
    return '"_meta":{"%ssubscriptionId":%s}' % (META, peer.ident)
