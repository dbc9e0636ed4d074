"""The built-in sets of tools, each with setup(server, robot)."""

from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.protocol import Peer


def reporter(peer: "Peer", params: "dict[str, Any]") -> "Any":
    """`call.progress` for a job that needs the heap: between reports it holds no borrowed code."""

    async def progress(done: int, total: int) -> None:
        with borrow("mcp_server.context") as context:
            await context.Call(peer, params).progress(done, total)

    return progress
