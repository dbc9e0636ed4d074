"""Lasting streams of change notices: the older revisions' GET, and `subscriptions/listen`."""

from mcp_server.port import const, sleep_ms
from mcp_server.protocol import MOST_WAITING
from mcp_server.rpc import INVALID_PARAMS, META, compact, error
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.protocol import Peer

_MOST_STREAMS = const(3)
_MOST_URIS = const(16)
_STEP_MS = const(100)
# A write is the only way to find that a client has vanished.
_QUIET_STEPS = const(150)
_LISTS = ("tools", "prompts", "resources")


class Subscription:
    ended = False

    def __init__(self, peer: "Peer", topics: "list[str]") -> None:
        self.peer = peer
        self.topics = topics
        self.due: list[str] = []

    def notice(self, topic: str) -> None:
        if topic not in self.due and self._wants(topic):
            self.due.append(topic)

    def _wants(self, topic: str) -> bool:
        peer = self.peer
        if peer.modern:
            return topic in self.topics
        streams = peer.server.subscriptions
        for newer in streams[streams.index(self) + 1 :]:
            if peer.session and newer.peer.session == peer.session:
                return False  # a client gets each message once
        return topic in _LISTS or (peer.session, topic, "") in peer.server.wishes

    async def run(self, opening: "str | None") -> None:
        peer = self.peer
        try:
            peer.server.subscriptions += (self,)
            peer.server.waiting.append(peer)
            peer.watched = True
            with borrow("mcp_server.subscriptions"):  # so that other streams share this copy
                await peer.emit(opening)
                while not self.ended:
                    await peer.emit(await self._next())
        finally:
            self.end()

    async def _next(self) -> "str | None":
        for _ in range(_QUIET_STEPS):
            if self.due or self.ended:
                break
            await sleep_ms(_STEP_MS)
        if not self.due:
            return None
        topic = self.due.pop(0)
        if topic in _LISTS:
            return _notification(self.peer, topic + "/list_changed", {})
        return _notification(self.peer, "resources/updated", {"uri": topic})

    def end(self) -> None:
        server = self.peer.server
        if not self.ended:
            self.ended = True
            if self.peer in server.waiting:
                server.waiting.remove(self.peer)
            server.subscriptions = tuple(other for other in server.subscriptions if not other.ended)


def make_room(peer: "Peer") -> bool:
    """Whether there is room for one more. Some clients probe with a bare GET: such a stream gives way."""
    server = peer.server
    if len(server.subscriptions) < _MOST_STREAMS and len(server.waiting) < MOST_WAITING:
        return True
    for other in server.subscriptions if peer.session or peer.modern else ():
        if not (other.peer.session or other.peer.modern):
            other.end()
            return True
    return False


def end_session(peer: "Peer") -> None:
    server = peer.server
    server.wishes = tuple(wish for wish in server.wishes if wish[0] != peer.session)
    for subscription in server.subscriptions:
        if subscription.peer.session == peer.session:
            subscription.end()


async def listen(peer: "Peer", asked: "Any") -> str:
    uris = asked.get("resourceSubscriptions") or [] if isinstance(asked, dict) else None
    if not (isinstance(uris, list) and all(isinstance(uri, str) for uri in uris)):
        return error(peer, INVALID_PARAMS, "params.notifications must say what to listen for")
    topics = [kind for kind in _LISTS if asked.get(kind + "ListChanged") is True]
    uris = [uri for uri in uris if ":" in uri and len(uri) <= 200][:_MOST_URIS]
    granted: dict[str, Any] = {kind + "ListChanged": True for kind in topics}
    if uris:
        granted["resourceSubscriptions"] = uris
    if granted and make_room(peer):
        await Subscription(peer, topics + uris).run(_acknowledgement(peer, granted))
    else:
        await peer.emit(_acknowledgement(peer, {}))  # the client carries on without notices
    meta = f'"_meta":{{"{META}subscriptionId":{peer.ident}}}'
    return '{"jsonrpc":"2.0","id":' + peer.ident + ',"result":{"resultType":"complete",' + meta + "}}"


def _acknowledgement(peer: "Peer", granted: "dict[str, Any]") -> str:
    return _notification(peer, "subscriptions/acknowledged", {"notifications": granted})


def _notification(peer: "Peer", kind: str, params: "dict[str, Any]") -> str:
    members = [compact(params)[1:-1]] if params else []
    if peer.modern:
        members.append(f'"_meta":{{"{META}subscriptionId":{peer.ident}}}')
    return '{"jsonrpc":"2.0","method":"notifications/%s","params":{%s}}' % (kind, ",".join(members))
