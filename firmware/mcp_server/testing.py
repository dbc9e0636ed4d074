"""A client for testing tools without a network, on CPython or MicroPython."""

import asyncio
from json import loads

from mcp_server.protocol import answer_body
from mcp_server.rpc import compact, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from mcp_server.rpc import Reply
    from mcp_server.server import Server

    Answerer = Callable[[str, dict[str, Any]], dict[str, Any]]


class Client:
    """`Client(server).call("hello_world", name="Ann")` gives the result, as a client would read it."""

    version = mirrored_method = mirrored_name = None
    session: "bytes | None" = None
    question: "Any" = None
    modern = watched = torn = False
    status = dropped = 0
    ident = ""
    issued = b""

    def __init__(self, server: "Server", answer: "Answerer | None" = None) -> None:
        """`answer(method, params)` gives the result of each question that a handler asks."""
        self.server = server
        self.answer = answer
        self.notifications: list[dict[str, Any]] = []

    def call(self, _tool: str, **arguments: "Any") -> "dict[str, Any]":
        """No parameter's name starts with `_`, so none can clash with `_tool`."""
        params = {"name": _tool, "arguments": arguments, "_meta": {"progressToken": 0}}
        return asyncio.run(self.request("tools/call", params))

    async def request(self, method: str, params: "dict[str, Any] | None" = None) -> "dict[str, Any]":
        """The result of any method. A JSON-RPC error is raised as RuntimeError."""
        if self.answer and not self.session:
            offer: dict[str, Any] = {"elicitation": {}, "roots": {}, "sampling": {}}
            await self._exchange("initialize", {"protocolVersion": "2025-11-25", "capabilities": offer})
            self.session = self.issued
        return await self._exchange(method, params)

    async def _exchange(self, method: str, params: "dict[str, Any] | None") -> "dict[str, Any]":
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        reply: Any = answer_body(self, encode(compact(message)))
        reply = _read(await reply[0] if isinstance(reply, list) else reply)
        if "error" in reply:
            raise RuntimeError(reply["error"]["message"])
        return reply["result"]

    async def emit(self, message: "Reply | None") -> None:
        heard = _read(message) if message else None
        if heard and "id" in heard and self.answer:
            result = self.answer(heard["method"], heard["params"])
            reply = {"jsonrpc": "2.0", "id": heard["id"], "result": result}
            answer_body(Client(self.server), encode(compact(reply)))
        elif heard:
            self.notifications.append(heard)

    def interrupt(self, why: int) -> None:
        self.dropped = why


def _read(reply: "Reply") -> "Any":
    return loads(encode(reply if isinstance(reply, str) else "".join(reply)))
