"""Every request but `POST /mcp` and `GET /health`."""

from mcp_server.request import Refusal
from mcp_server.rpc import LEGACY
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mcp_server.connection import Connection


async def answer(request: "Connection") -> None:
    if request.path == b"/mcp":
        return await _sessions(request)
    if request.path == b"/health":
        raise Refusal(405, "Use GET, with no body")
    for prefix, handler in request.server.routes:
        if request.path.startswith(prefix):
            with borrow("mcp_server.upload") as upload:
                return await upload.hand_over(request, handler)
    # OAuth discovery ends here too, without a token, so that clients give it up at once.
    raise Refusal(404, "Nothing here. The MCP endpoint is POST /mcp")


async def _sessions(request: "Connection") -> None:
    """The older revisions' GET stream and DELETE. A 405 is what makes a client do without."""
    if request.drained and (request.version is None or request.version in LEGACY):
        with borrow("mcp_server.subscriptions") as subscriptions, borrow("mcp_server.replies") as replies:
            if request.method == b"DELETE" and request.session:
                subscriptions.end_session(request)
                return await replies.send(request, 200, b"")
            if request.method == b"GET":
                if not subscriptions.make_room(request):
                    raise Refusal(405, "All streams are taken: carry on without one")
                request.persistent = False
                await subscriptions.Subscription(request, []).run(None)
                return await replies.finish(request, None)
    raise Refusal(405, "Use POST")
