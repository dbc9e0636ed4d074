"""Every request but the everyday one: how it is framed, who gets in, and where it goes."""

from hashlib import sha256

from mcp_server.request import NAMES
from mcp_server.rpc import LEGACY, refusal
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.connection import Connection


def answer(request: "Connection") -> "Any":
    headers = {name: value for name, value in zip(NAMES, request.headers) if value is not None}
    words = bytes(request.line).split()
    digits = headers.get(b"content-length", b"0")
    coding = headers.get(b"transfer-encoding")
    # The connection goes on only if we come to the end of the body.
    keep = b"close" not in headers.get(b"connection", b"").lower() and request.line.endswith(b"1.1")
    request.persistent = False
    if request.status == 431:
        return refusal(request, 431, "The head is over 8192 bytes, or a line that we need is over 1024")
    if request.status == 400 or len(words) != 3 or words[2] not in (b"HTTP/1.1", b"HTTP/1.0"):
        return refusal(request, 400, "This is not well-formed, plain HTTP/1.1")
    if not (digits.isdigit() and len(digits) < 20) or (coding is not None and b"content-length" in headers):
        return refusal(request, 400, "Give one Content-Length in digits, or chunked coding, not both")
    if coding is not None and coding.lower() != b"chunked":
        return refusal(request, 501, "The only transfer coding that is understood is chunked")

    method, path = words[0], words[1].split(b"?")[0]
    if path.startswith(b"http://"):  # the form for proxies, which RFC 9112 makes every server take
        headers[b"host"], slash, rest = path[7:].partition(b"/")
        path = slash + rest
    if path == b"/mcp/":
        path = b"/mcp"
    length = None if coding else int(digits)
    reply = _turn_away(request, path, headers)
    if not reply:
        routes = () if path in (b"/mcp", b"/health") else request.server.routes
        handlers = [handler for prefix, handler in routes if path.startswith(prefix)]
        if path == b"/mcp" and method == b"POST" or handlers:
            with borrow("mcp_server.upload") as uploads:
                upload = uploads.Upload(request, method, path, length, keep)
                upload.authorization = bytes(headers.get(b"authorization", b"")) or None
                upload.expected = b"expect" in headers and request.line.endswith(b"1.1")
                return [upload.body() if path == b"/mcp" else upload.hand_over(handlers[0])]
    if length is not None and length <= len(request.unread):
        request.take(length)
        request.persistent = keep
    request.timed = False
    return reply or _without_body(request, method, path)


def _turn_away(request: "Connection", path: bytes, headers: "dict[bytes, Any]") -> "str | None":
    listener = request.listener
    # A web page can reach a LAN device by pointing its own name at it, so that name must be ours.
    host: Any = headers.get(b"host")
    ours = host is not None and _is_ours(bytes(host).lower(), listener.names)
    if b"origin" in headers and not (ours and headers[b"origin"].lower() == b"http://" + host.lower()):
        return refusal(request, 403, "Web pages from another origin may not call this server")
    if not listener.digest:
        if host is not None and not ours:
            names = " or ".join(listener.names)
            return refusal(request, 403, "Without a token, call this server by its IP address or as " + names)
        listener.good_host = host
    elif path == b"/mcp":
        scheme, _, token = bytes(headers.get(b"authorization", b"")).partition(b" ")
        if scheme.lower() != b"bearer" or not token:
            return refusal(request, 401, "This server needs its token: send Authorization: Bearer TOKEN")
        if sha256(b"Bearer " + token.strip()).digest() != listener.digest:
            return refusal(request, 401, "The bearer token is wrong: use the one that this server was given")
    return None


def _is_ours(host: bytes, names: "Any") -> bool:
    if host.startswith(b"["):
        address, bracket, port = host[1:].partition(b"]")
        return bool(bracket) and not address.strip(b"0123456789abcdef:.") and not port.strip(b":0123456789")
    name, _, port = host.partition(b":")
    numbers = name.split(b".", 4)
    literal = len(numbers) == 4 and all(number.isdigit() for number in numbers)
    known = [b"localhost"] + [each.lower().encode() for each in names]
    return (not port or port.isdigit()) and (literal or name.rstrip(b".") in known)


def _without_body(request: "Connection", method: bytes, path: bytes) -> "Any":
    if path == b"/health":
        return '{"status":"ok"}' if method in (b"GET", b"HEAD") else refusal(request, 405, "Use GET")
    if path != b"/mcp":
        # OAuth discovery ends here too, without a token, so that clients give it up at once.
        return refusal(request, 404, "Nothing here. The MCP endpoint is POST /mcp")
    # The older revisions' GET stream and DELETE. A 405 is what makes a client do without.
    if method in (b"GET", b"DELETE") and (request.version is None or request.version in LEGACY):
        request.ident = ""
        request.modern = False
        with borrow("mcp_server.listening") as listening:
            if method == b"DELETE" and request.session:
                listening.end_session(request)
                return "{}"
            stream = method == b"GET" and listening.open_stream(request)
        if stream:
            request.persistent = False
            return stream
    return refusal(request, 405, "Use POST: no stream is on offer")
