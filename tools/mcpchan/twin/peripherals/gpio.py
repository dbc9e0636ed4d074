"""Pins, and the matrix that connects each to one peripheral at a time."""

from mcpchan.twin.body import Body
from mcpchan.twin.link import Refusal

NO_PIN, DEFAULT_PIN = -1, -2
_IN, _PULL_UP = 1, 2


class Gpio:
    def __init__(self, body: Body) -> None:
        self._body = body
        if body.module.is_s3:
            self._existing = {*range(22), *range(26, 49)}
            self._reserved = dict.fromkeys(range(26, 33), "flash and PSRAM") | {19: "USB", 20: "USB"}
            self._input_only = range(0)
        else:
            self._existing = {*range(24), 25, 26, 27, *range(32, 40)} - (
                {16, 17} if body.module.psram else set()
            )
            self._reserved = dict.fromkeys(range(6, 12), "flash") | {1: "console", 3: "console"}
            self._input_only = range(34, 40)
        self._signals: dict[int, str] = {}
        self._latches: dict[int, int] = {}
        self._pulls: dict[int, int | None] = {}

    def route(self, pin: int, signal: str, *, output: bool = True) -> None:
        self._check(pin)
        if output and pin in self._input_only:
            raise Refusal(ValueError, "pin can only be input")
        if pin in self._reserved:
            self._body.journal.violation(f"pin {pin} belongs to the {self._reserved[pin]}")
        self._release(pin)
        self._signals[pin] = signal

    def carries(self, pin: int, signal: str) -> bool:
        return self._signals.get(pin) == signal

    def disconnect(self, prefix: str = "") -> None:
        for pin, signal in list(self._signals.items()):
            if signal.startswith(prefix):
                self._release(pin)
        self._body.settle()

    def reset(self) -> None:
        self.disconnect()
        self._latches.clear()
        self._pulls.clear()

    def init(self, pin: int, mode: int | None, pull: int | None, level: bool | None) -> None:
        self._check(pin)
        if pull != -1:
            self._pulls[pin] = pull
        if mode is not None:
            self.route(pin, "in" if mode == _IN else "out", output=mode != _IN)
        self.write(pin, self._latches.get(pin, 0) if level is None else level, b"")
        self._body.settle()

    def write(self, pin: int, level: int, data: bytes) -> None:
        self._latches[pin] = level
        if self.carries(pin, "out"):
            self._body.levels[pin] = level
            self._body.screen.sense(True)  # the only chip with a reset line on a pin

    def read(self, pin: int, value: int, data: bytes) -> int:
        if pin in self._body.levels:
            return round(self._body.levels[pin])
        if any(finger.read() for button, finger in self._body.buttons.values() if button == pin):
            return 0
        return pin in self._body.pulled_up or (
            self._pulls.get(pin) == _PULL_UP and pin not in self._input_only
        )

    def bitstream(self, pin: int, bit_ns: int, data: bytes) -> None:
        body = self._body
        self.route(pin, "out")
        self.write(pin, 0, b"")
        if body.led_string and body.led_string.pin == pin:
            body.led_string.receive(data, bit_ns)
        elif load := body.pwm_loads.get(pin):
            load.pulse(1_000_000_000 // bit_ns, 0.5)
            load.pulse(0, 0)

    def _check(self, pin: int) -> None:
        if pin not in self._existing:
            raise Refusal(ValueError, "invalid pin")

    def _release(self, pin: int) -> None:
        self._body.levels.pop(pin, None)
        if self._signals.pop(pin, None) == "pwm" and pin in self._body.pwm_loads:
            self._body.pwm_loads[pin].pulse(0, 0)
