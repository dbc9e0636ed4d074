"""The application: settings, Wi-Fi and updates. It builds the robot from its board and loads the mods.

Only this file and `system` stay in memory. The other modules are borrowed for their job.
"""

import asyncio

from app.system import System
from ondemand import borrow


def run(mark: str) -> None:
    """Returns or raises when the robot has to restart. `mark` is explained in main.py."""
    system = System(mark)
    try:
        with borrow("app.boot") as module:
            serving = module.boot(system)
        del module
        asyncio.run(system.watch(serving))
    except KeyboardInterrupt:
        system.reboot()
        raise
    finally:
        # If the heap is what ran out, this frees enough of it to relax the servos and write the report.
        system.mods.clear()
        asyncio.new_event_loop()
        if hasattr(system, "robot") and system.robot.head:
            system.robot.head.relax()
