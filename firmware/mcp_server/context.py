"""`call`: what a handler declared with `context=True` can say to its client, and ask of it."""

from mcp_server.rpc import INVALID_PARAMS, META, Final, compact, error, ident_of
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
    done: "float | None" = None

    def __init__(self, peer: "Peer", params: "dict[str, Any]") -> None:
        self.peer = peer
        self.params = params
        meta = params.get("_meta")
        self.meta = meta if isinstance(meta, dict) else {}
        level = self.meta.get(META + "logLevel")
        if peer.modern and level is not None:
            with borrow("mcp_server.wishes") as wishes:
                if level not in wishes.LEVELS:
                    raise Final(error(peer, INVALID_PARAMS, "Unknown log level"))

    async def progress(self, done: float, total: "float | None" = None, message: "str | None" = None) -> None:
        """Sent only if the client asked for progress, and only if `done` has risen."""
        token = self.meta.get("progressToken")
        if ident_of(token) and (self.done is None or done > self.done):
            self.done = done
            await self._notify("progress", progressToken=token, progress=done, total=total, message=message)

    async def log(self, level: str, data: "Any") -> None:
        with borrow("mcp_server.wishes") as wishes:
            least = self.meta.get(META + "logLevel") if self.peer.modern else wishes.log_level(self.peer)
            if level not in wishes.LEVELS:
                raise ValueError("level must be one of " + ", ".join(wishes.LEVELS))
            wanted = least and wishes.LEVELS.index(level) >= wishes.LEVELS.index(least)
        if wanted:
            await self._notify("message", level=level, data="" if data is None else data)

    def can(self, capability: str) -> bool:
        """Whether the client offers "elicitation", "sampling" or "roots"."""
        if self.peer.modern:
            return capability in self.meta[META + "clientCapabilities"]
        parts = (self.peer.session or b"").split(b".")
        return len(parts) == 3 and capability[0].encode() in parts[1]

    async def ask(self, **questions: "Any") -> "dict[str, Any]":
        """The client's answers to questions from `mcp_server.questions`, under the same names.

        A 2026-07-28 client answers by calling again, so the handler runs again from its top: ask first.
        """
        with borrow("mcp_server.asking") as asking:
            return await asking.ask(self, questions)

    async def _notify(self, kind: str, **given: "Any") -> None:
        params = {key: value for key, value in given.items() if value is not None}
        if kind == "message":
            with borrow("mcp_server.pieces") as pieces:
                pieces.is_small(params)  # refuses what is not JSON
        elif not abs(params["progress"]) + abs(params.get("total", 0)) < 3.4e38:
            raise ValueError("progress must be a finite number")
        try:
            await self.peer.emit(
                compact({"jsonrpc": "2.0", "method": "notifications/" + kind, "params": params})
            )
        except OSError:
            pass  # The client has gone. Where that means a cancellation, one is on its way.
