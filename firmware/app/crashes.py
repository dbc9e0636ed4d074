"""Counts crashes in a row, and keeps the report of the last one."""

import os

import machine
from micropython import const

from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from app.system import System

_SAFE_MODE_CRASHES = const(3)


def count(system: "System") -> None:
    """Any restart that nobody asked for is a crash.

    The file `crashes` holds what this start has to count if it is one. It is empty after `forget`.
    """
    cause = machine.reset_cause()
    with borrow("app.store") as store:
        stored = store.read("crashes")
        by_hand = cause in (machine.PWRON_RESET, machine.SOFT_RESET)
        system.crashes = int(stored) if stored and not by_hand else 0
        system.safe_mode = system.crashes >= _SAFE_MODE_CRASHES
        if stored != str(system.crashes + 1):
            store.write("crashes", str(system.crashes + 1))
        report = store.read("crash.new")  # from main.py
        if report or system.crashes:
            hung = cause == machine.WDT_RESET
            unexplained = "the watchdog fired: something blocked the loop" if hung else "an unexplained reset"
            with borrow("app.log") as log:
                store.write("crash.txt", log.describe(system, report or unexplained))
            system.log("restarted after a crash")
        if report:
            os.remove("/mcpchan/crash.new")
    if system.mark == "back":
        system.log("the last update did not come up, so this is the release before it")


def forget(system: "System") -> None:
    """The next start is not a crash while the robot is stopping, and the first in a row otherwise."""
    with borrow("app.store") as store:
        count = "1" if system.running else ""
        if store.read("crashes") != count:  # flash wears
            store.write("crashes", count)
