"""Loads a mod, built-in or the owner's. One that fails leaves nothing behind."""

import os

from ondemand import borrow, drop_idle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from app.system import System


def installed() -> "list[str]":
    try:
        return sorted(name[:-4] for name in os.listdir("/mcpchan/owner_mods") if name.endswith(".mpy"))
    except OSError:
        return []


def load(system: "System", module: str, key: str) -> "str | None":
    """Runs `module` in place of the mod known as `key`. Returns the traceback if that fails."""
    from mcp_server.scope import Scope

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
