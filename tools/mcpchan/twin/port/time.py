"""Ticks that wrap at 2**30, and a clock that counts whole seconds from 2000."""

import time as _unix

from micropython import const
from port import probe as _probe
from port.scheduler import sleep_us

_MASK = const(0x3FFFFFFF)
_HALF = const(0x20000000)
_YEAR_2000_S = const(946684800)

# What to add to the PC's ticks. The host gives both at boot.
_ticks_offset_us = 0
_clock_offset_us = 0


def ticks_us() -> int:
    return (_unix.ticks_us() + _ticks_offset_us) & _MASK


ticks_cpu = ticks_us


def ticks_ms() -> int:
    if _probe.running:
        _probe.note_depth()
    return (_unix.ticks_us() + _ticks_offset_us) // 1000 & _MASK


def ticks_diff(end: int, start: int) -> int:
    return ((end - start + _HALF) & _MASK) - _HALF


def ticks_add(ticks: int, delta: int) -> int:
    if not -_HALF < delta < _HALF:
        raise OverflowError("ticks interval overflow")
    return (ticks + delta) & _MASK


def sleep_ms(duration_ms: int) -> None:
    sleep_us((duration_ms | 0) * 1000)  # `| 0` refuses a float, as the real function does


def sleep(duration_s: float) -> None:
    sleep_us(int(duration_s * 1_000_000))


def time() -> int:
    return (_unix.ticks_us() + _clock_offset_us) // 1_000_000


def time_ns() -> int:
    return (_unix.ticks_us() + _clock_offset_us) * 1000


def gmtime(seconds: "int | None" = None) -> "tuple[int, ...]":
    return _unix.gmtime((time() if seconds is None else seconds | 0) + _YEAR_2000_S)[:8]


localtime = gmtime


def mktime(moment: "tuple[int, ...]") -> int:
    return _unix.mktime(moment) - _YEAR_2000_S
