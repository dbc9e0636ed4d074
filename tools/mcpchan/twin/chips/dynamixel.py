"""The Dynamixel XL330 on Protocol 2.0, fitted so that a rising position is left or down. Low byte first."""

import struct

from mcpchan.twin.chips.joint import TOP_DPS
from mcpchan.twin.chips.servo_bus import BROADCAST, BusServo

_STEPS_PER_DEG = 4096 / 360
_PING, _READ, _WRITE, _FACTORY_RESET, _REBOOT, _STATUS, _SYNC_WRITE = 1, 2, 3, 6, 8, 0x55, 0x83
_BAD_INSTRUCTION, _BAD_CRC, _OVER_LIMIT, _NO_ACCESS = 2, 3, 6, 7
_ID, _BAUD, _DRIVE_MODE, _MODE, _TORQUE = 7, 8, 10, 11, 64
_GOAL_CURRENT, _ACCELERATION, _VELOCITY, _GOAL, _MOVING, _CURRENT = 102, 108, 112, 116, 122, 126
_REVERSED, _TIME_BASED = 0x01, 0x04


class Xl330(BusServo):
    header = b"\xff\xff\xfd\x00"
    reply_delay_ms = 0.5
    _eeprom = b""

    def reset(self) -> None:
        self._table = table = bytearray(256)
        struct.pack_into("<H5x5B", table, 0, 1200, self.id, 3, 250, _TIME_BASED, 3)  # as Arduino leaves it
        table[: len(self._eeprom)] = self._eeprom
        struct.pack_into("<HB", table, 144, 50, 30)
        self._reset_profile()
        self.joint.relax()

    @staticmethod
    def packet_size(data: bytes) -> int:
        return 7 + (int.from_bytes(data[5:7], "little") if len(data) > 6 else 0)

    def hear(self, packet: bytes) -> bytes:
        if len(packet) < 10 or packet[4] not in (self.id, BROADCAST):
            return b""
        if packet[-2:] == _crc(packet[:-2]):
            request = packet[7:-2].replace(b"\xff\xff\xfd\xfd", b"\xff\xff\xfd")
            error, data = self._obey(request[0], request[1:])
        else:
            error, data = _BAD_CRC, b""
        body = (bytes([_STATUS, error]) + data).replace(b"\xff\xff\xfd", b"\xff\xff\xfd\xfd")
        reply = self.header + struct.pack("<BH", self.id, len(body) + 2) + body
        return b"" if packet[4] == BROADCAST else reply + _crc(reply)

    def _obey(self, instruction: int, parameters: bytes) -> tuple[int, bytes]:
        address, size = struct.unpack_from("<2H", parameters + bytes(4))
        if instruction == _PING:
            return 0, bytes(self._table[:2]) + b"\x34"
        if instruction == _READ:
            return (0, self._read(address, size)) if address + size <= 147 else (_NO_ACCESS, b"")
        if instruction == _WRITE:
            return self._write(address, parameters[2:]), b""
        if instruction == _SYNC_WRITE:
            for start in range(4, len(parameters), size + 1):
                if parameters[start] == self.id:
                    self._write(address, parameters[start + 1 : start + 1 + size])
        elif instruction == _REBOOT:
            self.switched_ms = self.journal.now_ms
            self.reset()
        elif instruction == _FACTORY_RESET:
            self.complain("a factory reset loses its ID")
        else:
            return _BAD_INSTRUCTION, b""
        return 0, b""

    def _read(self, address: int, size: int) -> bytes:
        joint, table = self.joint, self._table
        cap_ma = struct.unpack_from("<h", table, _GOAL_CURRENT)[0] if table[_MODE] == 5 else 1470
        table[_MOVING] = abs(joint.error_deg) > 0.2 and not joint.straining
        current_ma = abs(cap_ma) if joint.straining else 20 * table[_MOVING]
        direction = 1 if joint.error_deg * self._steps_per_deg() >= 0 else -1
        struct.pack_into("<hii", table, _CURRENT, direction * current_ma, 0, self._position())
        return bytes(table[address : address + size])

    def _write(self, address: int, data: bytes) -> int:
        table, written = self._table, range(address, address + len(data))
        if written.stop > _GOAL + 4 or (address < _TORQUE and table[_TORQUE]):
            return _NO_ACCESS
        if address == _GOAL and table[_MODE] == 3 and int.from_bytes(data, "little") > 4095:
            return _OVER_LIMIT
        had_torque = table[_TORQUE]
        table[address : written.stop] = data
        self._eeprom = bytes(table[:_TORQUE])
        if _ID in written or _BAUD in written:
            self.complain("its ID or baud rate was rewritten")
        if _MODE in written:
            self._reset_profile()
        if not table[_TORQUE]:
            self.joint.relax()
        elif not had_torque:
            struct.pack_into("<i", table, _GOAL, self._position())
            self._go()
        elif _GOAL in written:
            self._go()
        return 0

    def _go(self) -> None:
        velocity, goal = struct.unpack_from("<Ii", self._table, _VELOCITY)
        goal_deg = (goal - self.zero) / self._steps_per_deg()
        if not velocity:
            self.joint.drive(goal_deg, TOP_DPS)
        elif self._table[_DRIVE_MODE] & _TIME_BASED:
            self.joint.drive(goal_deg, abs(goal_deg - self.joint.angle_deg) * 1000 / velocity)
        else:
            self.joint.drive(goal_deg, velocity * 0.229 * 6)

    def _reset_profile(self) -> None:
        struct.pack_into("<h", self._table, _GOAL_CURRENT, 1750)
        struct.pack_into("<2I", self._table, _ACCELERATION, 0, 0)

    def _steps_per_deg(self) -> float:
        return _STEPS_PER_DEG if self._table[_DRIVE_MODE] & _REVERSED else -_STEPS_PER_DEG

    def _position(self) -> int:
        return round(self.zero + self.joint.angle_deg * self._steps_per_deg())


def _crc(data: bytes) -> bytes:
    crc = 0
    for byte in data:
        crc ^= byte << 8
        for _ in range(8):
            crc = (crc << 1 ^ 0x8005 if crc & 0x8000 else crc << 1) & 0xFFFF
    return crc.to_bytes(2, "little")
