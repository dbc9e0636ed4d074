"""Starts the current release, or the last good one. No update ever replaces this file.

/mcpchan/current names a slot, "a" or "b", and may add a mark: "new" (pushed, not yet started),
"tried" (started once, not yet kept) or "back" (the other slot was tried and failed).
"""

import os
import sys
import time

import machine


def _mark(slot: str, mark: str) -> None:
    with open("/mcpchan/current.part", "w") as file:
        file.write(slot + " " + mark)
    os.rename("/mcpchan/current.part", "/mcpchan/current")


def _start() -> None:
    with open("/mcpchan/current") as file:
        slot, _, mark = file.read().partition(" ")
    if mark == "new":
        mark = "tried"
        _mark(slot, mark)
    elif mark == "tried":
        slot, mark = "a" if slot == "b" else "b", "back"
        _mark(slot, mark)
    sys.path.insert(0, "/mcpchan/" + slot)
    import app

    app.run(mark)


try:
    machine.WDT(timeout=30_000)
    _start()
except KeyboardInterrupt:
    # The watchdog cannot be stopped, so give whoever is at the prompt a day.
    machine.WDT(timeout=86_400_000)
    raise
except BaseException as error:
    sys.print_exception(error)
    with open("/mcpchan/crash.new", "w") as report:
        sys.print_exception(error, report)
    time.sleep(1)  # a moment for Ctrl-C, should every start end here
machine.reset()
