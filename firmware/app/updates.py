"""Admin actions that install a release: into the spare slot, on trial until the pusher says to keep it."""

import asyncio
import os
import sys

from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from app.system import System


async def act(system: "System", action: str, name: str) -> "dict[str, Any]":
    current = sys.path[0]
    spare = "/mcpchan/" + ("a" if current.endswith("b") else "b")
    if action == "keep":
        with borrow("app.store") as store:
            store.write("current", current[-1])
        system.mark = ""
        return {}
    if system.mark == "tried" or not system.running:
        raise ValueError(
            "an update is on trial, and the spare slot is the way back: try again in two minutes"
        )
    if action == "file":
        os.rename("/mcpchan/upload", spare + "/" + name)
        return {}

    # The upload is a manifest. The answer has a digit for each of its lines: 1 where the file is wanted.
    wanted = bytearray()
    with borrow("app.slots") as slots:
        for missing in slots.fill("/mcpchan/upload", current, spare):
            if missing is not None:
                wanted.append(ord("1" if missing else "0"))
            await asyncio.sleep_ms(0)
    if wanted and b"1" not in wanted:
        with borrow("app.store") as store:
            store.write("current", spare[-1] + " new")
        system.reboot()
    return {"wanted": wanted.decode()}
