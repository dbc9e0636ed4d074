"""Starts the mods at boot. Without PSRAM, the built-in ones go on the shelf."""

import gc
import sys

from micropython import const

from app.gate import Gate
from app.shelf import Shelf
from mcp_server.registry import Registry
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from app.system import System
    from mcp_server import Server, Tool

# Collected only when it is full, the heap would have what lives strewn all over it, and no large gap.
_COLLECT_BYTES = const(2048)


class _Shelver(Registry):
    """The server as a built-in mod sees it at boot without PSRAM. See `app.shelf`."""

    def __init__(self, server: "Server", module: str) -> None:
        self.server = server
        self.module: Any = module
        self.instructions = server.instructions

    def add_tool(self, tool: "Tool") -> None:
        # `stop` stays: it has to work when there is no memory left to load anything.
        getattr(self.server, tool.kind)[tool.uri or tool.name] = tool if tool.name == "stop" else self.module


def load_all(system: "System", board: "dict[str, Any]", switches: "dict[str, bool]") -> None:
    sys.path.append("/mcpchan")
    if not board["psram"]:
        server: Any = system.server
        server.tools, server.resources, server.gate = Shelf(), Shelf(), Gate(system.robot.stage)
        Shelf.robot = system.robot
        gc.threshold(_COLLECT_BYTES)
    modules = ["mods." + name for name in board["mods"]]
    if system.safe_mode:
        system.log("safe mode: the owner's mods are off. Run mcpchan logs")
    else:
        with borrow("app.mod_loader") as loader:
            modules += ["owner_mods." + name for name in loader.installed()]
        del loader
    for module in modules:
        if not switches.get(module.split(".")[1], True):
            continue
        if module.startswith("mods.") and not board["psram"]:
            _shelve(system, module)
            continue
        with borrow("app.mod_loader") as loader:
            if failure := loader.load(system, module, module):
                system.mods[module] = failure.split("\n")[-1]


def _shelve(system: "System", module: str) -> None:
    with borrow(module) as mod:
        shelver = _Shelver(system.server, mod.__name__)
        mod.setup(shelver, system.robot)
    system.server.instructions = shelver.instructions
