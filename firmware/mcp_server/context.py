"""`call`: what a handler declared with `context=True` can say to its client, and ask of it."""

from mcp_server.rpc import compact, ident_of
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.protocol import Peer
    from mcp_server.registry import Tool


def run(peer: "Peer", entry: "Tool", arguments: "dict[str, Any]", params: "dict[str, Any]") -> "Any":
    """The call is open while `params` holds `_meta`. Where it takes waiting, the protocol core closes it."""
    if not isinstance(params.get("_meta"), dict):
        params["_meta"] = {}
    value = None
    try:
        value = (_guarded if entry.guard else _handle)(Call(peer, params), entry, arguments)
    finally:
        if not hasattr(value, "send"):
            del params["_meta"]
    return value


def _handle(call: "Call", entry: "Tool", arguments: "dict[str, Any]") -> "Any":
    return entry.handler(call, **arguments) if entry.context else entry.handler(**arguments)


async def _guarded(call: "Call", entry: "Any", arguments: "dict[str, Any]") -> "Any":
    await entry.guard(entry.name, arguments)
    value = _handle(call, entry, arguments)
    return await value if hasattr(value, "send") else value


class Call:
    answers: "dict[str, Any] | None" = None  # those of earlier rounds
    done = -3.4e38

    def __init__(self, peer: "Peer", params: "dict[str, Any]") -> None:
        self.peer = peer
        self.params = params
        self.meta = params.get("_meta", {})

    @property
    def over(self) -> bool:
        """A task that outlives the handler must not write into the connection's next reply."""
        return "_meta" not in self.params

    async def progress(self, done: float, total: "float | None" = None, message: "str | None" = None) -> None:
        """Sent only if the client asked for progress, and only if `done` has risen."""
        params = {"progressToken": self.meta.get("progressToken"), "progress": done}
        if ident_of(params["progressToken"]) and self.done < done < 3.4e38:
            self.done = done
            if total is not None and abs(total) < 3.4e38:
                params["total"] = total
            if message:
                params["message"] = str(message)
            await self._notify("progress", compact(params))

    async def log(self, level: str, data: "Any") -> None:
        with borrow("mcp_server.wishes") as wishes:
            wanted = wishes.wants_log(self, level)
        if wanted:
            with borrow("mcp_server.pieces") as pieces:
                params = "".join(pieces.of_value({"level": level, "data": data}))
            await self._notify("message", params)

    def can(self, capability: str) -> bool:
        """Whether the client offers "elicitation", "sampling" or "roots"."""
        with borrow("mcp_server.asking") as asking:
            return asking.can(self, capability)

    async def ask(self, **questions: "Any") -> "dict[str, Any]":
        """The client's answers to questions from `mcp_server.questions`, under the same names.

        A 2026-07-28 client answers by calling again, so the handler runs again from its top: ask first.
        """
        with borrow("mcp_server.asking") as asking:
            return await asking.ask(self, questions)

    async def _notify(self, kind: str, params: str) -> None:
        if self.over:
            return
        try:
            await self.peer.emit('{"jsonrpc":"2.0","method":"notifications/%s","params":%s}' % (kind, params))
        except OSError:
            pass  # The client has gone. Where that means a cancellation, one is on its way.
        except MemoryError:
            if self.peer.torn:
                raise
