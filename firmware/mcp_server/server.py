"""The server: what is registered, and who is waiting or listening."""

import gc
from collections import OrderedDict

from mcp_server.listener import Listener
from mcp_server.port import const, dumps, print_exception
from mcp_server.registry import Registry, Tool
from mcp_server.rpc import META
from ondemand import borrow, drop_idle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Awaitable, Callable, Iterable, Sequence

    from mcp_server.protocol import Peer
    from mcp_server.upload import Upload

_TIGHT_BYTES = const(16_000)
_COLLECT_BYTES = const(1024)


class Server(Registry):
    page_size = 200
    on_call: "Callable[[str], object] | None" = None
    # Newcomers wait while `gate.is_full(listener)`, and a request until `gate.admits(connection)`.
    gate: "Any" = None
    secrets: "Sequence[str]" = ()  # blanked in the errors that clients read
    # Made when first needed:
    secret = b""  # signs `requestState`
    routes: "tuple[tuple[bytes, Callable[[Upload], Awaitable[None]]], ...]" = ()
    wishes: "tuple[tuple[Any, str, str], ...]" = ()  # older clients' log levels and watched resources

    def __init__(
        self,
        name: str,
        tools: "Iterable[Tool]" = (),
        *,
        version: str = "0.1.0",
        instructions: "str | None" = None,
        closed_world: bool = False,
    ) -> None:
        """With `closed_world`, tools are neither destructive nor open-world unless they say so."""
        gc.collect()  # so that what follows fills the holes of the import, and leaves the free end whole
        self.name = name
        self.identity = '{"name":%s,"version":%s}' % (dumps(name), dumps(version))
        # How every result of 2026-07-28 ends.
        self.ending = ',"resultType":"complete","_meta":{"%sserverInfo":%s}}}' % (META, self.identity)
        self.instructions = instructions
        self.closed_world = closed_world
        self.on_error: "Callable[[Exception], object]" = print_exception
        self.tools: "dict[str, Tool]" = OrderedDict()
        self.prompts: "dict[str, Tool]" = OrderedDict()
        self.resources: "dict[str, Tool]" = OrderedDict()
        self.waiting: "list[Peer]" = []
        # For each lasting stream, the topics that it wants and those that it has yet to be told of.
        self.subscriptions: "dict[Peer, tuple[list[str], list[str]]]" = {}
        for tool in tools:
            self.add_tool(tool)

    def add_tool(self, tool: Tool) -> None:
        entries = getattr(self, tool.kind)
        with borrow("mcp_server.vetting") as vetting:
            vetting.vet(tool, entries)
        entries[tool.uri or tool.name] = tool
        self.changed(tool.kind)

    def remove(self, kind: str, key: str) -> "Tool | None":
        """`kind` is "tools", "prompts" or "resources"; `key` is the name, or a resource's URI."""
        entry = getattr(self, kind).pop(key, None)
        if entry:
            self.changed(kind)
        return entry

    def changed(self, topic: str) -> None:
        """Tells listening clients that the resource with this URI, or a whole list, has changed."""
        for topics, due in self.subscriptions.values():
            if topic in topics and topic not in due:
                due.append(topic)

    def route(self, prefix: str, handler: "Callable[[Upload], Awaitable[None]]") -> None:
        """Hands other paths to `handler`. The bearer token does not guard them: the handler must."""
        self.routes += ((prefix.encode(), handler),)

    def serve(
        self,
        host: str = "0.0.0.0",
        port: int = 8080,
        *,
        token: "str | None",
        names: "Sequence[str]" = (),
        max_body: int = 8192,
    ) -> "Any":
        """Serves until cancelled. `names` are the device's host names, by default the server's own."""
        if token is not None and not (token and token == token.strip()):
            raise ValueError("token must be text without outer spaces, or None")
        drop_idle()  # what registering borrowed
        gc.collect()
        if hasattr(gc, "mem_free") and gc.mem_free() < _TIGHT_BYTES:
            gc.threshold(_COLLECT_BYTES)  # or garbage fills the small gaps, and what lives splits the large
        return Listener(self, token, names or (self.name, self.name + ".local"), max_body).run(host, port)
