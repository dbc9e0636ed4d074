"""Pins, buses, the watchdog, the real-time clock and resets."""

from binascii import hexlify as _hexlify
from binascii import unhexlify as _unhexlify

from port import link as _link
from port import time as _time
from port.buses import I2C, I2S, PWM, SPI, UART, Pin, SoftI2C  # noqa: F401
from port.scheduler import block as _block

PWRON_RESET = 1
HARD_RESET = 2
WDT_RESET = 3
DEEPSLEEP_RESET = 4
SOFT_RESET = 5


class WDT:
    def __init__(self, id: int = 0, timeout: int = 5000) -> None:
        _link.call(b"system.watch", timeout | 0)

    def feed(self) -> None:
        _link.tell(b"system.feed")


class RTC:
    def datetime(self, moment: "tuple[int, ...] | None" = None) -> "tuple[int, ...] | None":
        if moment is None:
            year, month, day, hour, minute, second, weekday, _ = _time.gmtime()
            return year, month, day, weekday, hour, minute, second, _time.time_ns() // 1000 % 1_000_000
        year, month, day, _, hour, minute, second, microsecond = moment
        seconds = _time.mktime((year, month, day, hour, minute, second, 0, 0))
        _time._clock_offset_us = _link.call(b"system.set_clock", seconds * 1_000_000 + microsecond)
        return None

    def memory(self, data: "bytes | None" = None) -> "bytes | None":
        if data is None:
            return _unhexlify(_link.call(b"system.rtc_memory"))
        _link.call(b"system.rtc_memory", _hexlify(data).decode())
        return None


def reset() -> None:
    _link.call(b"system.reset")


def soft_reset() -> None:
    raise SystemExit


def reset_cause() -> int:
    return _link.call(b"system.reset_cause")


def freq(hz: "int | None" = None) -> "int | None":
    return _link.call(b"system.freq", hz)


def unique_id() -> bytes:
    return b"\x02twin\x01"


def idle() -> None:
    _block(1000)


def bitstream(pin: Pin, encoding: int, timing_ns: "tuple[int, ...]", data: bytes) -> None:
    bit_ns = timing_ns[0] + timing_ns[1]
    _block(_link.tell(b"gpio.bitstream", pin._id, bit_ns, data) * 8 * bit_ns // 1000)


def __getattr__(name: str) -> None:
    raise AttributeError("machine." + name + " is not in the simulator")
