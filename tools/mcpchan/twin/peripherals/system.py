"""The watchdog, the clocks and the RTC's memory, and which resets each survives."""

import enum
from collections.abc import Callable

from mcpchan.twin.body import Module
from mcpchan.twin.journal import Journal
from mcpchan.twin.link import LATER, Refusal

_TICKS_PERIOD = 1 << 30


class Cause(enum.IntEnum):
    POWER_ON = 1
    HARD = 2
    WATCHDOG = 3
    SOFT = 5


class System:
    def __init__(
        self,
        journal: Journal,
        module: Module,
        restart: Callable[[Cause], None],
        ticks_origin_us: Callable[[], int],
    ) -> None:
        self._journal, self._module = journal, module
        self._restart, self._ticks_origin_us = restart, ticks_origin_us
        self.wrap_after_ms: int | None = None
        self.note_reset(Cause.POWER_ON)

    def note_reset(self, cause: Cause) -> None:
        now_us = self._now_us()
        self.cause = cause
        if cause == Cause.POWER_ON:
            self._rtc_hex = ""
            self._clock_offset_us = -now_us
        if cause != Cause.SOFT:
            self._ticks_offset_us = -now_us + -(self.wrap_after_ms or 0) % _TICKS_PERIOD * 1000
            self._timeout_ms: int | None = None
            self._fed_ms = 0.0
            self.cpu_hz = 160_000_000

    def ticks_ms(self) -> int:
        return (self._now_us() + self._ticks_offset_us) // 1000 % _TICKS_PERIOD

    def watchdog_is_due(self) -> bool:
        return self._timeout_ms is not None and self._journal.now_ms - self._fed_ms > self._timeout_ms

    def start(self) -> tuple[str, str, int, int]:
        origin_us = self._ticks_origin_us()
        offsets_us = self._ticks_offset_us - origin_us, self._clock_offset_us - origin_us
        return self._module.machine, self._module.build, *offsets_us

    def watch(self, timeout_ms: int) -> None:
        if timeout_ms <= 0:
            raise Refusal(ValueError, "WDT timeout too short")
        if timeout_ms >= 1 << 31:
            raise Refusal(OverflowError, "overflow converting long int to machine word")
        if timeout_ms >= 1 << 30:
            self._journal.violation("a watchdog timeout from 2**30 ms wraps in its register")
        self._timeout_ms, self._fed_ms = timeout_ms, self._journal.now_ms

    def feed(self, unit: int, value: int, data: bytes) -> None:
        self._fed_ms = self._journal.now_ms

    def reset(self) -> object:
        self._restart(Cause.HARD)
        return LATER

    def reset_cause(self) -> int:
        return self.cause

    def freq(self, hz: int | None) -> int | None:
        if hz is None:
            return self.cpu_hz
        if hz not in [mhz * 1_000_000 for mhz in (20, 40, 80, 160, 240)]:
            raise Refusal(ValueError, "frequency must be 20MHz, 40MHz, 80Mhz, 160MHz or 240MHz")
        self.cpu_hz = hz
        return None

    def set_clock(self, since_2000_us: int) -> int:
        self._clock_offset_us = since_2000_us - self._now_us()
        return self._clock_offset_us - self._ticks_origin_us()

    def rtc_memory(self, data_hex: str | None = None) -> str:
        if data_hex is not None:
            if len(data_hex) > 2 * 2048:
                raise Refusal(ValueError, "buffer too long")
            self._rtc_hex = data_hex
        return self._rtc_hex

    def _now_us(self) -> int:
        return int(self._journal.now_ms * 1000)
