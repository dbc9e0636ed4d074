"""Who gets in: the rules on Origin, Host and the bearer token."""

from mcp_server.request import Refusal
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mcp_server.connection import Connection


def check_origin_and_host(request: "Connection") -> None:
    """A web page can reach a LAN device by pointing its own name at it, so that name must be ours."""
    host = bytes(request.host or b"").lower()
    ours = _is_ours(host, [name.lower().encode() for name in request.listener.names])
    if request.origin is not None and not (ours and request.origin.lower() == b"http://" + host):
        raise Refusal(403, "Web pages from another origin may not call this server")
    if request.server.token is None:
        if request.host is not None and not ours:
            names = ", ".join(request.listener.names)
            raise Refusal(403, f"Without a token, call this server by its IP address or as {names}")
        request.listener.good_host = request.host


def _is_ours(host: bytes, names: "list[bytes]") -> bool:
    if host.startswith(b"["):
        address, bracket, port = host[1:].partition(b"]")
        return bool(bracket) and not address.strip(b"0123456789abcdef:.") and not port.strip(b":0123456789")
    name, _, port = host.partition(b":")
    numbers = name.split(b".", 4)
    literal = len(numbers) == 4 and all(number.isdigit() for number in numbers)
    return (not port or port.isdigit()) and (literal or name.rstrip(b".") in [b"localhost"] + names)


def check_token(request: "Connection", digest: bytes) -> None:
    token = request.server.token
    scheme, _, given = bytes(request.authorization or b"").partition(b" ")
    if scheme.lower() != b"bearer" or not given:
        raise Refusal(401, "This server needs its token: send the header Authorization: Bearer TOKEN")
    with borrow("mcp_server.signing") as signing:
        if not signing.same(given.strip(), str(token).encode()):
            raise Refusal(401, "The bearer token is wrong: use the one that this server was given")
    request.listener.token = token
    request.listener.good_digest = digest
