"""The one wire that serial servos share, and what such servos have in common."""

from mcpchan.twin.chips.chip import Chip, Line
from mcpchan.twin.chips.joint import Joint
from mcpchan.twin.journal import Journal

BROADCAST = 0xFE
BAUD = 1_000_000


class BusServo(Chip):
    header: bytes
    reply_delay_ms: float
    wake_ms = 200

    def __init__(self, journal: Journal, supply: Line, id: int, joint: Joint, zero: int) -> None:
        self.id, self.joint, self.zero = id, joint, zero
        self.hung = False  # silent until its power is cycled
        super().__init__(journal, supply)

    def sense(self, robot_on: bool) -> None:
        was_on = self.on
        super().sense(robot_on)
        if was_on and not self.on:
            self.recover()

    def recover(self) -> None:
        self.hung = False

    @staticmethod
    def packet_size(data: bytes) -> int:
        """Of the packet that `data` starts with. More than `len(data)` while it is too short to tell."""
        raise NotImplementedError

    def hear(self, packet: bytes) -> bytes:
        """Returns its reply, if it makes one."""
        raise NotImplementedError

    def complain(self, text: str) -> None:
        self.journal.violation(f"{self.joint.name} servo: {text}")


class ServoBus:
    def __init__(self, journal: Journal, tx: int, rx: int, servos: list[BusServo], echo: bool) -> None:
        self._journal = journal
        self.tx, self.rx, self.servos, self.echo = tx, rx, servos, echo
        self.silent = False
        self._heard = b""
        self._sent_ms = self._replied_ms = 0.0

    def send(self, data: bytes) -> bytes:
        """Returns what comes back on RX."""
        start_ms = max(self._journal.now_ms, self._sent_ms)
        if start_ms < self._replied_ms:
            self._journal.violation("servo bus: a request was sent while a servo was still replying")
        self._sent_ms = start_ms + _wire_ms(data)
        replies = b""
        for packet in self._packets(data):
            for servo in self.servos:
                awake = servo.uptime_ms >= servo.wake_ms and not (servo.hung or self.silent)
                if awake and (reply := servo.hear(packet)):
                    replies += reply
                    self._replied_ms = self._sent_ms + servo.reply_delay_ms + _wire_ms(replies)
        return (data if self.echo else b"") + replies

    def reply_taken(self) -> None:
        self._replied_ms = 0.0

    def _packets(self, data: bytes) -> list[bytes]:
        servo, packets = self.servos[0], []
        self._heard += data
        while (start := self._heard.find(servo.header)) >= 0:
            heard = self._heard = self._heard[start:]
            size = servo.packet_size(heard)
            if size > 256:
                self._heard = heard[1:]
            elif size <= len(heard):
                packets.append(heard[:size])
                self._heard = heard[size:]
            else:
                return packets
        self._heard = self._heard[-len(servo.header) :]
        return packets


def _wire_ms(data: bytes) -> float:
    return len(data) * 10_000 / BAUD
