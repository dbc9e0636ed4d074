"""Noise on the servos' wire. The replies are built here, by the makers' rules for framing."""

import random
import struct
from collections import Counter

import pytest

from endurance.cases import answers
from endurance.garble import garbled
from support.effort import times

# The first byte of a case says whether the wire echoes, and in what pieces it is read.
READER = """
from drivers.%s import Servos
from drivers import servo_bus

class Wire:
    def __init__(self, case):
        self.echo, self.piece, self.reply = case[0] & 1, case[0] >> 1, case[1:]
        self.waiting = b""

    def write(self, request):
        self.waiting = request * self.echo + self.reply

    def readinto(self, room):
        size = min(self.piece, len(self.waiting))
        room[:size], self.waiting = self.waiting[:size], self.waiting[size:]
        return size or None

servo_bus.ticks_diff = lambda *_: 0 if wire.waiting else 10**6  # time is up once all has been read
for case in cases():
    wire = Wire(case)
    print(Servos(wire, {1: "yaw"}).peek(1))
"""


def feetech(servo, position, load):
    body = struct.pack(">BBBHHH", servo, 8, 0, position, 0, load)
    return b"\xff\xff" + body + bytes([~sum(body) & 0xFF])


def dynamixel(servo, position, load):
    # A velocity of -131073 holds the bytes of a header, and so is stuffed.
    data = struct.pack("<BBhii", 0x55, 0, load, -131073 * (load % 2), position)
    data = data.replace(b"\xff\xff\xfd", b"\xff\xff\xfd\xfd")
    frame = b"\xff\xff\xfd\x00" + struct.pack("<BH", servo, len(data) + 2) + data
    crc = 0
    for byte in frame:
        crc ^= byte << 8
        for _ in range(8):
            crc = (crc << 1 ^ 0x8005 * (crc >> 15)) & 0xFFFF
    return frame + struct.pack("<H", crc)


def noise(generator):
    """Rich in the bytes of a header, so that false starts are common."""
    alphabet = (0xFF, 0xFF, 0xFF, 0xFD, 0, 1, 8, 0x55, generator.randrange(256))
    return bytes(generator.choices(alphabet, k=generator.randrange(24)))


@pytest.mark.parametrize(("driver", "reply"), [("scs0009", feetech), ("xl330", dynamixel)])
def test_a_garbled_reply_gives_the_true_position_or_none(driver, reply):
    generator = random.Random(8)
    trials = []
    for _ in range(times(1000, 20_000)):
        position = generator.randrange(1024)
        good = reply(1, position, generator.randrange(1000))
        changed = bytearray(good)
        changed[generator.randrange(len(good))] ^= generator.randrange(1, 256)
        trials += [
            (
                "among others",
                reply(2, 5, 0) + good[: generator.randrange(3)] + good + noise(generator),
                position,
            ),
            ("one wrong byte", changed, None),
            ("cut short", good[: generator.randrange(len(good))], None),
            ("after noise", noise(generator) + good, position),
            ("garbled", garbled(generator, good)[:200] + noise(generator), position),
        ]
    cases = [
        bytes([generator.choice((1, 7, 127)) << 1 | generator.getrandbits(1)]) + heard
        for _, heard, _ in trials
    ]
    wrong = Counter()
    for (kind, _, expected), read in zip(
        trials, answers(READER % driver, cases, [f"drivers.{driver}"]), strict=True
    ):
        wrong[kind] += read != str(expected) and (kind, read) != ("garbled", "None")
    print(len(trials), "replies, misread:", dict(wrong))
    # Feetech's one checksum byte passes 1 in 256 frames with several wrong bytes, so the head reads twice.
    by_chance = wrong.pop("garbled") + wrong.pop("after noise")
    assert by_chance <= (len(trials) / 5 / 256 if driver == "scs0009" else 0) and not wrong.total()
