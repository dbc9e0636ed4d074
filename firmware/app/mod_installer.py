"""Admin actions on the owner's mods. A mod runs before it is stored, so a broken one replaces nothing."""

import os

from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from app.system import System


def act(system: "System", action: str, name: str) -> "dict[str, Any]":
    if not name or "/" in name or "." in name:
        raise ValueError("bad name")
    # The source is NAME.src because MicroPython would import a NAME.py in place of the .mpy.
    key, stored, staged = "owner_mods." + name, "/mcpchan/owner_mods/" + name, "/mcpchan/staged/" + name
    if action == "remove":
        return _remove(system, key, stored)
    if action == "source":
        with borrow("app.slots") as slots:
            slots.make_folders(staged)
            slots.make_folders(stored)
        for left_over in os.listdir("/mcpchan/staged"):
            os.remove("/mcpchan/staged/" + left_over)
        os.rename("/mcpchan/upload", staged + ".src")
        return {}

    os.stat(staged + ".src")  # another push may have come between the two requests
    os.rename("/mcpchan/upload", staged + ".mpy")
    with borrow("app.mod_loader") as mod_loader:
        failure = mod_loader.load(system, "staged." + name, key)
    if failure:
        raise ValueError(failure)
    os.rename(staged + ".src", stored + ".src")
    os.rename(staged + ".mpy", stored + ".mpy")
    system.log("installed the mod " + name)
    return {}


def _remove(system: "System", key: str, stored: str) -> "dict[str, Any]":
    scope = system.mods.pop(key, "")
    if not isinstance(scope, str):
        scope.close()
    os.remove(stored + ".mpy")
    try:
        os.remove(stored + ".src")
    except OSError:
        pass  # the mod was copied to the robot by hand
    return {}
