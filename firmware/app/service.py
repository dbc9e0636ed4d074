"""Admin actions that look at the robot or set it up."""

import hashlib
import json
import sys

from micropython import const

from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from app.system import System

_SALT_BYTES = const(16)


async def act(system: "System", action: str, pad_key: bytes) -> "dict[str, Any]":
    if action == "reboot":
        system.reboot()
        return {}
    if action == "head":
        read_raw = getattr(system.robot.head, "read_raw", None)
        if not read_raw:
            raise ValueError("this robot's servos cannot tell their position")
        return await read_raw()
    with borrow("app.store") as store:
        if action == "logs":
            return {"lines": system.lines.decode(), "crash": store.read("crash.txt")}
        if action == "settings":
            settings = store.load()
            store.take_secrets(settings)
            return settings
        if action == "change":
            store.change(json.loads(_unmasked(pad_key)))
            secrets = set(system.secrets + store.take_secrets(store.load()))
            system.secrets[:] = sorted(secrets, key=len, reverse=True)
            return {}
        if action == "status":
            status = system.status()
            status["version"] = store.read(sys.path[0][-1] + "/version")
            status["boot"] = system.boot_id
            status["settings_damaged"] = not store.parse(store.read("settings.json"))
            status["on_trial"] = system.mark == "tried"
            with borrow("app.mod_loader") as mod_loader:
                status["mods"] = mod_loader.installed()
            return status
    raise ValueError("this release has no such admin action: run mcpchan push")


def _unmasked(pad_key: bytes) -> str:
    """The upload is a salt, then text XORed with SHA-256 in counter mode. It may hold secrets."""
    with open("/mcpchan/upload", "rb") as file:
        salt = file.read(_SALT_BYTES)
        data = bytearray(file.read())
    for index in range(len(data)):
        if index % 32 == 0:
            pad = hashlib.sha256(pad_key + salt + (index // 32).to_bytes(4, "big")).digest()
        data[index] ^= pad[index % 32]
    return data.decode()
