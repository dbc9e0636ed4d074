"""The servo models, fed with the makers' packets."""

import pytest

from mcpchan.twin import wiring
from mcpchan.twin.journal import Journal
from support.bare_twin import run_script


class Bench:
    """A robot's servo bus with its power on, and a clock that moves when told."""

    def __init__(self, board, *variants):
        self.body = wiring.build(Journal(), board, variants)
        self.violations = self.body.journal.violations
        self.body.servo_bus.echo = False
        self.wait(2000)
        self.switch_power(True)

    def wait(self, ms):
        self.body.journal.now_ms += ms

    def switch_power(self, on):
        if expander := self.body.i2c.get(0x6F):
            for packet in b"\x03\x01", b"\x09\x01", bytes([0x05, on]):
                expander.write(packet)
            self.body.settle()
        self.wait(1500)

    def send(self, packet):
        self.wait(5)
        return self.body.servo_bus.send(bytes.fromhex(packet)).hex(" ").upper()

    def feetech(self, packet):
        return self.send(f"FFFF {packet} {~sum(bytes.fromhex(packet)) & 0xFF:02X}")


def test_feetech_servos_answer_and_move_as_documented():
    kit = Bench("stackchan-kit")
    kit.body.pitch.place(20)
    assert kit.send("FF FF 01 02 01 FB") == "FF FF 01 02 00 FC"
    assert kit.send("FF FF 02 09 03 2A 02 FC 01 F4 00 00 D4") == "FF FF 02 02 00 FB"  # to 764 in 500 ms
    kit.wait(250)
    assert kit.body.pitch.angle_deg == pytest.approx((20 + (764 - 635) / 3.2) / 2)
    assert kit.send("FF FF FE 12 83 2A 06 01 01 CC 00 14 00 00 02 02 FC 00 14 00 00 46") == ""
    kit.wait(20)
    assert kit.body.yaw.angle_deg == pytest.approx((460 - 471) / 3.2)
    assert kit.send("FF FF 02 04 02 38 02 BD") == "FF FF 02 04 00 02 FC FB"
    assert kit.send("FF FF FE 04 03 28 00 D2") == ""
    assert (kit.body.yaw.goal_deg, kit.body.pitch.goal_deg, kit.violations) == (None, None, [])


def test_a_feetech_servo_ignores_a_bad_checksum_and_is_silent_without_power():
    kit = Bench("stackchan-kit")
    assert kit.send("FF FF 01 02 01 FA") == ""
    kit.switch_power(False)
    assert kit.send("FF FF 01 02 01 FB") == ""


def test_a_packet_may_come_in_pieces():
    kit = Bench("stackchan-kit")
    assert [kit.send(piece) for piece in ("00 FF", "FF 01", "02 01 FB")] == ["", "", "FF FF 01 02 00 FC"]


@pytest.mark.parametrize(
    ("variants", "packet", "harm"),
    [
        pytest.param([], "02 09 03 2A 026C 01F4 0000", "past the mechanical stop", id="default zero 620"),
        pytest.param([], "02 09 03 2A FC02 01F4 0000", "past the mechanical stop", id="low byte first"),
        pytest.param(["low-pitch-zero"], "02 09 03 2A 02FC 01F4 0000", "past the mech", id="other family"),
        pytest.param([], "02 09 03 2A 0391 01F4 0000", "outside the maker's 5 to 85", id="87 degrees"),
        pytest.param([], "01 09 03 2A 02D0 0000 0000", "slammed", id="no travel time"),
        pytest.param([], "01 04 03 28 01", "lunges", id="torque before a goal"),
        pytest.param([], "01 04 03 30 00", "EEPROM", id="unlock"),
        pytest.param([], "01 02 06", "factory reset", id="reset"),
    ],
)
def test_what_harms_a_feetech_servo_is_a_violation(variants, packet, harm):
    kit = Bench("stackchan-kit", *variants)
    kit.feetech(packet)
    assert harm in kit.violations[0]


def test_a_head_found_outside_the_advised_range_may_be_held_and_brought_in():
    kit = Bench("stackchan-kit")
    for raw in 635, 645, 660:
        kit.feetech(f"02 09 03 2A {raw:04X} 0014 0000")
        kit.wait(20)
    assert kit.violations == []
    kit.feetech("02 09 03 2A 027B 0014 0000")
    assert len(kit.violations) == 1


def test_a_stalled_servo_reports_full_load_and_overheats():
    kit = Bench("stackchan-kit")
    kit.body.pitch.jam(True)
    kit.feetech("02 09 03 2A 02BC 0064 0000")
    assert kit.feetech("02 04 02 38 06")[15:32] == "02 7B 00 00 03 E8"
    kit.wait(2100)
    kit.body.pitch.check_overload()
    assert "obstacle" in kit.violations[0]


def test_a_power_cycle_ends_a_hang_and_endless_rotation():
    kit = Bench("stackchan-kit")
    yaw, pitch = kit.body.servo_bus.servos
    yaw.endless = pitch.hung = True
    assert (kit.feetech("01 04 02 09 04")[15:26], kit.feetech("02 02 01")) == ("00 00 00 00", "")
    kit.feetech("01 09 03 2A 01CC 0014 0000")
    assert "motor power" in kit.violations[0]
    kit.switch_power(False)
    kit.switch_power(True)
    assert (kit.feetech("01 04 02 09 04")[15:26], kit.feetech("02 02 01")) == (
        "00 14 03 EB",
        "FF FF 02 02 00 FB",
    )


def test_a_request_sent_over_a_reply_is_a_violation():
    kit = Bench("stackchan-kit")
    for _ in range(2):
        kit.body.servo_bus.send(bytes.fromhex("FF FF 01 02 01 FB"))
    assert "still replying" in kit.violations[0]


def test_dynamixel_servos_answer_and_move_as_documented():
    rt, done = Bench("stackchan-rt"), "FF FF FD 00 01 04 00 55 00 A1 0C"
    mode_5, read_position = (
        "FF FF FD 00 01 06 00 03 0B 00 05 5C E3",
        "FF FF FD 00 01 07 00 02 84 00 04 00 1D 15",
    )
    rt.body.yaw.place(30)
    assert rt.send(read_position)[27:38] == "AB 06 00 00"  # 2048 - 341: the robot's right is a falling count
    assert rt.send(mode_5) == done
    assert rt.send("FF FF FD 00 01 06 00 03 40 00 01 DB 66") == done
    assert rt.send(mode_5)[24:26] == "07"  # EEPROM, with torque on
    assert rt.send("FF FF FD 00 01 09 00 03 74 00 00 08 00 00 42 89") == done
    rt.wait(500)
    assert rt.send(read_position) == "FF FF FD 00 01 08 00 55 00 00 08 00 00 1C 38"
    assert rt.send("FF FF FD 00 01 03 00 01 19 4F")[24:26] == "03"  # a bad CRC
    assert rt.violations == []
    rt.send("FF FF FD 00 01 0A 00 03 74 00 FF FF FD FD FF 23 E5")  # stuffed: -131073
    assert "goal of 11700 degrees is past the mechanical stop" in rt.violations[0]


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        ("1_000_000, tx=7, rx=6", "fffffd0001030001194efffffd000107005500b004"),
        ("1_000_000, tx=6, rx=7", ""),
        ("57_600, tx=7, rx=6", ""),
    ],
)
def test_the_rt_bus_echoes_and_answers_only_on_its_pins_and_baud_rate(options, answer):
    script = f"""
        time.sleep_ms(250)
        uart = UART(1, {options})
        uart.write(bytes.fromhex("fffffd0001030001194e"))
        time.sleep_ms(5)
        print((uart.read(21) or b"").hex())
    """
    assert run_script("stackchan-rt", script).lines == [answer]


@pytest.mark.parametrize(
    ("script", "harm"),
    [
        ("PWM(17)", "5000 Hz"),
        ("PWM(17, freq=50)", "past the mechanical stop"),
        ("PWM(17, freq=50, duty_u16=0).duty_ns(1_600_000)", "past the mechanical stop"),
        ("pan = PWM(16, freq=50, duty_u16=0); pan.duty_ns(975_000); pan.duty_ns(1_925_000)", "slammed"),
    ],
)
def test_what_harms_an_sg90_is_a_violation(script, harm):
    assert harm in run_script("basic-sg90", script).journal.violations[0]
