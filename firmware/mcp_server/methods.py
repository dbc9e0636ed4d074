"""Every method but a well-formed `tools/call`: the openings here, the rest in modules of their own."""

from binascii import hexlify
from os import urandom

from mcp_server.port import const, dumps
from mcp_server.rpc import INVALID_PARAMS, LEGACY, MODERN, compact, error, result
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.protocol import Answer, Peer
    from mcp_server.rpc import Reply
    from mcp_server.server import Server

_METHOD_NOT_FOUND = const(-32601)
_OLDER = [version.decode() for version in LEGACY]


def answer(peer: "Peer", method: str, params: "dict[str, Any]") -> "Answer":
    if method in ("tools/list", "prompts/list", "resources/list", "resources/templates/list"):
        with borrow("mcp_server.listing") as listing:
            return listing.page(peer, method, params.get("cursor"))
    if method in ("tools/call", "prompts/get", "resources/read", "completion/complete"):
        with borrow("mcp_server.lookup") as lookup:
            return lookup.answer(peer, method, params)
    if peer.modern:
        if method == "server/discover":
            hints = ',"ttlMs":0,"cacheScope":"private"'
            return result(
                peer, f'"supportedVersions":{compact([MODERN] + _OLDER)},{_offer(peer.server)}{hints}'
            )
        if method == "subscriptions/listen":
            with borrow("mcp_server.listening") as listening:
                return listening.listen(peer, params.get("notifications"))
    elif method == "initialize":
        return _initialize(peer, params)
    elif method == "ping":
        return result(peer, "")
    elif method in ("logging/setLevel", "resources/subscribe", "resources/unsubscribe"):
        with borrow("mcp_server.wishes") as wishes:
            return wishes.answer(peer, method, params)
    # Older clients take any other status for a broken connection.
    return error(peer, _METHOD_NOT_FOUND, "Method not found: " + method[:80], 404 if peer.modern else 200)


def _initialize(peer: "Peer", params: "dict[str, Any]") -> "Reply":
    version = params.get("protocolVersion")
    if version is None:
        version = _OLDER[-1]
    elif not isinstance(version, str):
        return error(peer, INVALID_PARAMS, "protocolVersion must be a string")
    elif version not in _OLDER:
        version = _OLDER[0]
    # The id says all that we need to know of the client, so it outlives a reboot.
    initials = "".join(name[0] for name in askable(params.get("capabilities")))
    peer.issued = f"{version}.{initials}.".encode() + hexlify(urandom(12))
    server = peer.server
    return result(peer, f'"protocolVersion":"{version}","serverInfo":{server.identity},{_offer(server)}')


def askable(capabilities: "Any") -> "list[str]":
    """The kinds of question that a client takes. One that elicits by URL alone cannot show our forms."""
    declared = capabilities if isinstance(capabilities, dict) else {}
    kinds = [kind for kind in ("elicitation", "roots", "sampling") if isinstance(declared.get(kind), dict)]
    if "elicitation" in kinds and "url" in declared["elicitation"] and "form" not in declared["elicitation"]:
        kinds.remove("elicitation")
    return kinds


def _offer(server: "Server") -> str:
    offer = '"capabilities":{"tools":{"listChanged":true},"logging":{}'
    if server.prompts:
        offer += ',"prompts":{"listChanged":true}'
    if server.resources:
        offer += ',"resources":{"listChanged":true,"subscribe":true}'
    if server.prompts or server.resources:
        offer += ',"completions":{}'
    return offer + ('},"instructions":' + dumps(server.instructions) if server.instructions else "}")
