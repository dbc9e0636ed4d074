"""Loads mods, the built-in ones and the owner's alike. One that fails leaves nothing behind."""

import os
import sys

from mcp_server.scope import Scope
from ondemand import borrow, drop_idle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from app.system import System


def load_all(system: "System", board: "dict[str, Any]", switches: "dict[str, bool]") -> None:
    sys.path.append("/mcpchan")
    if not board["psram"]:
        from app.shelf import Shelf

        shelf = system.server.tools = Shelf()
        shelf.robot = system.robot
    modules = ["mods." + name for name in board["mods"]]
    if system.safe_mode:
        system.log("safe mode: the owner's mods are off. Run mcpchan logs")
    else:
        modules += ["owner_mods." + name for name in installed()]
    for module in modules:
        if switches.get(module.split(".")[1], True):
            failure = load(system, module, module)
            if failure:
                system.mods[module] = failure.split("\n")[-1]
            elif module.startswith("mods.") and not board["psram"]:
                _shelve(system, module)


def _shelve(system: "System", module: str) -> None:
    scope: Any = system.mods.pop(module)
    tools: Any = system.server.tools
    while scope.entries:
        entry = scope.entries.pop()
        # `stop` stays: it has to work when there is no memory left to load anything.
        if entry.kind == "tools" and entry.name != "stop":
            tools[entry.name] = module


def installed() -> "list[str]":
    try:
        return sorted(name[:-4] for name in os.listdir("/mcpchan/owner_mods") if name.endswith(".mpy"))
    except OSError:
        return []


def load(system: "System", module: str, key: str) -> "str | None":
    """Runs `module` in place of the mod known as `key`. Returns the traceback if that fails."""
    old = system.mods.get(key)
    drop_idle()  # an earlier version may still be on loan
    try:
        with borrow(module) as mod, Scope(system.server, old if isinstance(old, Scope) else None) as scope:
            if not hasattr(mod, "setup"):
                raise TypeError("a mod needs a function setup(server, robot)")
            if hasattr(mod.setup(scope, system.robot), "throw"):
                raise TypeError("setup must not be async: start a task with server.create_task")
    except (Exception, SystemExit) as error:
        with borrow("app.log") as log:
            failure = log.describe(system, error)
        system.log(key + " failed: " + failure)
        return failure
    system.mods[key] = scope
    if not key.startswith("mods."):
        system.has_owner_mods = True
    return None
