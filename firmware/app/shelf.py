"""The server's tools or resources on a robot without PSRAM. A built-in one stays on flash between calls.

Its place in the table holds its mod's name, and asking for it runs that mod's `setup` again. So a
built-in mod's `setup` only declares: it starts no task and keeps no state.
"""

from collections import OrderedDict

from mcp_server.registry import Registry
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server import Tool
    from robot import Robot


class Shelf(OrderedDict):
    robot: "Robot"

    def get(self, name: str) -> "Tool | None":  # type: ignore[override]
        return self[name] if name in self else None  # noqa: SIM401

    def __getitem__(self, name: str) -> "Tool":
        entry: Any = super().get(name)
        if entry is None:
            raise KeyError(name)
        if isinstance(entry, str):
            picker = _Picker(name)
            with borrow(entry) as mod:
                mod.setup(picker, self.robot)
            return picker.found
        return entry


class _Picker(Registry):
    found: "Any" = None
    handler: "Any"
    instructions = property(None, lambda self, text: None)  # the server has had them since boot

    def __init__(self, name: str) -> None:
        self.name = name

    def add_tool(self, tool: "Tool") -> None:
        if self.name == (tool.uri or tool.name):
            self.found = tool
            self.handler, tool.handler = tool.handler, self.run

    def run(self, *call: object, **arguments: object) -> object:
        """This copy of the tool serves one call. Its declaration need not outlast the check."""
        handler = self.handler
        self.found.params = self.found.description = self.found.handler = self.handler = None
        return handler(*call, **arguments)
