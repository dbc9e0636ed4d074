"""What comes before the first client without PSRAM: the parts start, and everyday code is loaded once.

A name stays for good. One that was first met under load, when the small gaps are all taken, would land in
a large gap and cut it up.
"""

import asyncio

from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from robot import Robot

_EVERYDAY = (
    "mcp_server: blocks context conversion envelope guards listening listing methods pieces refusals"
    " replies results routes schema sizing subscriptions upload,"
    "robot: choices colors events gestures melody pages player question scene screenshot script status,"
    "drivers: pwm_speaker,"
    "app: report"
)


async def run(robot: "Robot") -> None:
    while any(name not in robot.faults for name in robot.starting):
        await asyncio.sleep_ms(20)
    for group in _EVERYDAY.split(","):
        package, leaves = group.split(":")
        for leaf in leaves.split():
            await asyncio.sleep_ms(0)
            try:
                borrow(package + "." + leaf)
            except (ImportError, MemoryError):
                pass  # not on this board, or the owner's mods leave no room
