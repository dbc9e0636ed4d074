"""Measures the firmware from outside: garbage, depth of calls, and how long the event loop is held."""

import gc
import time

from micropython import stack_use

running = False
importing = 0
blocked_us = 0  # on the wire or asleep, in this turn of the loop
_turn_began_us = _heap_bytes = _garbage_bytes = _ground_bytes = _stack_bytes = _longest_us = 0


def start() -> None:
    global running, _garbage_bytes, _stack_bytes, _longest_us
    gc.collect()
    running = True
    _garbage_bytes = _stack_bytes = _longest_us = 0


def note_ground() -> None:
    """The stack below the firmware, and the frames from a stand-in to here, are not the firmware's."""
    global _ground_bytes
    _ground_bytes = (lambda: stack_use())()


def note_depth() -> None:
    global _stack_bytes
    if not importing:  # an import keeps a 4 KiB path on the stack on unix, and 128 bytes on the ESP32
        _stack_bytes = max(_stack_bytes, stack_use() - _ground_bytes)


def begin_turn() -> None:
    global blocked_us, _turn_began_us, _heap_bytes
    blocked_us = 0
    _turn_began_us = _cpu_us()
    _heap_bytes = gc.mem_alloc()


def end_turn() -> None:
    global _garbage_bytes, _longest_us
    _garbage_bytes += max(0, gc.mem_alloc() - _heap_bytes)
    _longest_us = max(_longest_us, _cpu_us() - _turn_began_us + blocked_us)


def finish() -> "tuple[int, ...]":
    global running
    running = False
    gc.collect()
    return gc.mem_alloc(), _garbage_bytes, _longest_us, _stack_bytes


def _cpu_us() -> int:
    """Processor time, since the wall clock also counts whatever else the PC is doing."""
    return int(time.clock() * 1_000_000)
