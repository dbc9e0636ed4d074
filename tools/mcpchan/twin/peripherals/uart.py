"""`machine.UART`"""

from dataclasses import dataclass

from mcpchan.twin.body import Body
from mcpchan.twin.chips.servo_bus import BAUD
from mcpchan.twin.link import Refusal
from mcpchan.twin.peripherals.gpio import DEFAULT_PIN, Gpio


@dataclass
class _Port:
    tx: int
    suits_servos: bool
    capacity: int
    received: bytes = b""


class Uart:
    def __init__(self, body: Body, gpio: Gpio) -> None:
        self._body, self._gpio = body, gpio
        self._ports: dict[int, _Port] = {}

    def init(self, unit: int, baud: int, is_8n1: bool, tx: int, rx: int, capacity: int) -> None:
        module = self._body.module
        if unit not in (1, 2):
            raise Refusal(ValueError, f"UART({unit}) does not exist" if unit else "UART(0) is the console")
        default_tx, default_rx = (17, 16) if unit == 2 else (5, 4) if "SPIRAM" in module.build else (10, 9)
        tx, rx = default_tx if tx == DEFAULT_PIN else tx, default_rx if rx == DEFAULT_PIN else rx
        self.deinit(unit)
        self._gpio.route(tx, f"uart{unit}.tx")
        self._gpio.route(rx, f"uart{unit}.rx", output=False)
        self._ports[unit] = _Port(tx, baud == BAUD and is_8n1, capacity)

    def deinit(self, unit: int) -> None:
        self._gpio.disconnect(f"uart{unit}")

    def write(self, unit: int, value: int, data: bytes) -> None:
        port, bus = self._ports[unit], self._body.servo_bus
        self._body.journal.record("uart", tx=port.tx, hex=data.hex())
        if bus and port.suits_servos and self._gpio.carries(bus.tx, f"uart{unit}.tx"):
            reply = bus.send(data)
            if self._gpio.carries(bus.rx, f"uart{unit}.rx"):
                port.received = (port.received + reply)[: port.capacity]

    def any(self, unit: int, value: int, data: bytes) -> int:
        return len(self._ports[unit].received)

    def read(self, unit: int, size: int, data: bytes) -> bytes:
        port = self._ports[unit]
        taken, port.received = port.received[:size], port.received[size:]
        if self._body.servo_bus and taken and not port.received:
            self._body.servo_bus.reply_taken()
        return taken
