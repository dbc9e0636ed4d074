"""Keeps the stand-ins' names from costing the firmware anything.

MicroPython interns names in pools, each twice as large as the one before and made in one piece when it
is needed. Our 300 names would bring the next pool forward, to a moment when the heap is in fragments.
So we fill the small pools ourselves and hand the firmware an empty large one.
"""

from micropython import mem_total


def start_pool(at_least_bytes: int) -> None:
    count = 0
    while True:
        before = mem_total()
        hasattr(count, "%x" % count)
        if mem_total() - before >= at_least_bytes:
            return
        count += 1
