"""A client for testing tools without a network, on CPython or MicroPython."""

import asyncio
from json import loads

from mcp_server.protocol import answer_body
from mcp_server.rpc import compact, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.rpc import Reply
    from mcp_server.server import Server


class Client:
    """`Client(server).call("hello_world", name="Ann")` gives the result, as a client would read it."""

    version = session = mirrored_method = mirrored_name = question = None
    modern = watched = False
    status = dropped = 0
    ident = ""
    issued = b""

    def __init__(self, server: "Server") -> None:
        self.server = server
        self.notifications: list[dict[str, Any]] = []

    def call(self, tool: str, **arguments: "Any") -> "dict[str, Any]":
        params = {"name": tool, "arguments": arguments, "_meta": {"progressToken": 0}}
        return asyncio.run(self.request("tools/call", params))

    async def request(self, method: str, params: "dict[str, Any] | None" = None) -> "dict[str, Any]":
        """The result of any method. A JSON-RPC error is raised as RuntimeError."""
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        reply: Any = answer_body(self, encode(compact(message)))
        reply = _read(await reply[0] if isinstance(reply, list) else reply)
        if "error" in reply:
            raise RuntimeError(reply["error"]["message"])
        return reply["result"]

    async def emit(self, message: "Reply | None") -> None:
        if message:
            self.notifications.append(_read(message))

    def interrupt(self, why: int) -> None:
        self.dropped = why


def _read(reply: "Reply") -> "Any":
    return loads(encode(reply if isinstance(reply, str) else "".join(reply)))
