"""A mod's view of the server. It remembers what the mod adds, so that the mod can go whole."""

import asyncio

from mcp_server.registry import Registry, Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Coroutine

    from mcp_server.server import Server


class Scope(Registry):
    """`with Scope(server, replaces=old) as scope: setup(scope)` keeps the old one if the block raises."""

    def __init__(self, server: "Server", replaces: "Scope | None" = None) -> None:
        self.server = server
        self.replaces = replaces
        self.entries: "list[Tool]" = []
        self.tasks: "list[asyncio.Task[Any]]" = []

    def __enter__(self) -> "Scope":
        if self.replaces:
            self.replaces._withdraw()
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        old, self.replaces = self.replaces, None
        if kind:
            self.close()
            for entry in old.entries if old else ():
                # Not `add_tool`: checking it again takes memory, and the lack of that may be why we are here.
                getattr(self.server, entry.kind)[entry.uri or entry.name] = entry
        elif old:
            old.close()

    @property
    def instructions(self) -> "str | None":
        return self.server.instructions

    @instructions.setter
    def instructions(self, text: "str | None") -> None:
        self.server.instructions = text

    def add_tool(self, tool: Tool) -> None:
        self.server.add_tool(tool)
        self.entries.append(tool)

    def remove(self, kind: str, key: str) -> "Tool | None":
        entry = self.server.remove(kind, key)
        if entry in self.entries:
            self.entries.remove(entry)
        return entry

    def changed(self, topic: str) -> None:
        self.server.changed(topic)

    def create_task(self, coroutine: "Coroutine[Any, Any, Any]") -> "asyncio.Task[Any]":
        task = asyncio.create_task(coroutine)
        self.tasks = [other for other in self.tasks if not other.done()] + [task]
        return task

    def close(self) -> None:
        self._withdraw()
        self.entries.clear()
        while self.tasks:
            self.tasks.pop().cancel()

    def _withdraw(self) -> None:
        for entry in self.entries:
            key = entry.uri or entry.name
            if getattr(self.server, entry.kind).get(key) is entry:
                self.server.remove(entry.kind, key)
