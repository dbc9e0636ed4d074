"""`micropython` without the unix port's counters, and with a Ctrl-C that the host delivers."""

from micropython import (  # noqa: F401
    RingIO,
    const,
    heap_lock,
    heap_unlock,
    mem_info,
    opt_level,
    qstr_info,
    schedule,
    stack_use,
)
from port import link as _link


def kbd_intr(character: int) -> None:
    _link.call(b"console.kbd_intr", character)


def alloc_emergency_exception_buf(size: int) -> None:
    """The unix port's buffer is fixed."""
