"""`machine.PWM`"""

from dataclasses import dataclass

from mcpchan.twin.body import Body
from mcpchan.twin.link import Refusal
from mcpchan.twin.peripherals.gpio import Gpio

_UNSET = -1


@dataclass
class _Channel:
    hz: int = 5000
    duty: float = 0.5


class Pwm:
    """The setters are sent data, and the getters none."""

    def __init__(self, body: Body, gpio: Gpio) -> None:
        self._body, self._gpio = body, gpio
        self._channels: dict[int, _Channel] = {}

    def reset(self) -> None:
        for pin in list(self._channels):
            self.deinit(pin, 0, b"")

    def init(self, pin: int, hz: int, duty: int, duty_u16: int, duty_ns: int) -> None:
        if duty_ns != _UNSET:
            self._active(pin)  # the port checks this range before it has a timer
        if pin not in self._channels and len(self._channels) == (8 if self._body.module.is_s3 else 16):
            raise Refusal(RuntimeError, f"out of PWM channels:{len(self._channels)}")
        old = self._channels.get(pin, _Channel())
        channel = _Channel(old.hz if hz == _UNSET else _frequency(hz), old.duty)
        for name, value in ("duty", duty), ("duty_u16", duty_u16), ("duty_ns", duty_ns):
            if value != _UNSET:
                channel.duty = _fraction(name, value, channel.hz)
        self._gpio.route(pin, "pwm")
        self._channels[pin] = channel
        self._output(pin, channel)

    def deinit(self, pin: int, value: int, data: bytes) -> None:
        if channel := self._channels.pop(pin, None):
            self._output(pin, _Channel(channel.hz, 0))

    def freq(self, pin: int, hz: int, data: bytes) -> int:
        channel = self._active(pin)
        if data:
            channel.hz = _frequency(hz)
            self._output(pin, channel)
        return channel.hz

    def duty(self, pin: int, value: int, data: bytes) -> int:
        return self._duty("duty", pin, value, data)

    def duty_u16(self, pin: int, value: int, data: bytes) -> int:
        return self._duty("duty_u16", pin, value, data)

    def duty_ns(self, pin: int, value: int, data: bytes) -> int:
        return self._duty("duty_ns", pin, value, data)

    def _duty(self, name: str, pin: int, value: int, data: bytes) -> int:
        channel = self._active(pin)
        if data:
            channel.duty = _fraction(name, value, channel.hz)
            self._output(pin, channel)
        return round(channel.duty * _full_scale(name, channel.hz))

    def _active(self, pin: int) -> _Channel:
        if pin not in self._channels:
            raise Refusal(RuntimeError, "PWM is inactive")
        return self._channels[pin]

    def _output(self, pin: int, channel: _Channel) -> None:
        if self._gpio.carries(pin, "pwm"):
            self._body.levels[pin] = channel.duty
            self._body.journal.record("pwm", pin=pin, pulse_us=round(channel.duty * 1e6 / channel.hz))
            if load := self._body.pwm_loads.get(pin):
                load.pulse(channel.hz, channel.duty)


def _frequency(hz: int) -> int:
    if not 1 <= hz <= 40_000_000:
        raise Refusal(ValueError, "frequency must be from 1Hz to 40MHz")
    return hz


def _full_scale(name: str, hz: int) -> int:
    return {"duty": 1023, "duty_u16": 65535, "duty_ns": 1_000_000_000 // hz}[name]


def _fraction(name: str, value: int, hz: int) -> float:
    top = _full_scale(name, hz)
    if not 0 <= value <= top:
        raise Refusal(ValueError, f"{name} must be from 0 to {top}")
    return value / top
