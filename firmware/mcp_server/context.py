"""`call`: what a handler declared with `context=True` can say to its client, and ask of it."""

from mcp_server.rpc import compact, ident_of
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.protocol import Peer
    from mcp_server.registry import Tool


async def run(peer: "Peer", entry: "Tool", arguments: "dict[str, Any]", params: "dict[str, Any]") -> "Any":
    with borrow("mcp_server.context"):  # so that other calls share this copy
        if entry.guard:
            await entry.guard(entry.name, arguments)
        value = entry.handler(*((Call(peer, params),) if entry.context else ()), **arguments)
        return await value if hasattr(value, "send") else value


class Call:
    answers: "dict[str, Any] | None" = None  # those of earlier rounds
    done = -3.4e38

    def __init__(self, peer: "Peer", params: "dict[str, Any]") -> None:
        self.peer = peer
        self.params = params
        meta = params.get("_meta")
        self.meta = meta if isinstance(meta, dict) else {}

    async def progress(self, done: float, total: "float | None" = None, message: "str | None" = None) -> None:
        """Sent only if the client asked for progress, and only if `done` has risen."""
        params = {"progressToken": self.meta.get("progressToken"), "progress": done}
        if ident_of(params["progressToken"]) and self.done < done < 3.4e38:
            self.done = done
            if total is not None and total < 3.4e38:
                params["total"] = total
            if message:
                params["message"] = str(message)
            await self._notify("progress", params)

    async def log(self, level: str, data: "Any") -> None:
        with borrow("mcp_server.wishes") as wishes:
            wanted = wishes.wants_log(self, level, data)
        if wanted:
            await self._notify("message", {"level": level, "data": data})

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

    async def _notify(self, kind: str, params: "dict[str, Any]") -> None:
        try:
            await self.peer.emit(
                compact({"jsonrpc": "2.0", "method": "notifications/" + kind, "params": params})
            )
        except OSError:
            pass  # The client has gone. Where that means a cancellation, one is on its way.
