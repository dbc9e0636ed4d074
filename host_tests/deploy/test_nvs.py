"""Calibration from flash dumps. Espressif's own generator makes the partitions."""

import pytest

from mcpchan.flashing import nvs
from support.deploying import factory_flash, nvs_partition

SERVO = ["servo,namespace,,", "zero_pos_1,data,i32,471", "zero_pos_2,data,i32,635"]
NVS_ADDRESS = 0x9000


def test_the_zeros_are_found_behind_other_namespaces_and_long_strings(tmp_path):
    rows = [
        "wifi,namespace,,",
        "zero_pos_1,data,i32,5",
        *(f"s{n},data,string,{'x' * 1500}" for n in range(4)),
    ]
    assert nvs.calibration(factory_flash(tmp_path, [*rows, *SERVO])) == {"yaw": 471, "pitch": 635}


@pytest.mark.parametrize(
    "rows",
    [
        ["servo,namespace,,", "zero_pos_1,data,i32,460", "zero_pos_2,data,i32,620"],
        ["servo,namespace,,", "zero_pos_1,data,i32,450", "zero_pos_2,data,i32,125"],
        ["servo,namespace,,", "zero_pos_1,data,i32,471", "zero_pos_2,data,i32,-1"],
        ["servo,namespace,,", "zero_pos_1,data,i32,471"],
        ["other,namespace,,", *SERVO[1:]],
    ],
    ids=["new default", "old default", "out of range", "one axis", "other namespace"],
)
def test_what_is_not_a_calibration_is_not_taken_for_one(tmp_path, rows):
    assert nvs.calibration(factory_flash(tmp_path, rows)) is None


def test_the_later_of_two_live_copies_wins_unless_it_is_erased(tmp_path):
    flash = bytearray(factory_flash(tmp_path, [*SERVO, "zero_pos_2,data,i32,640"]))
    assert nvs.calibration(bytes(flash)) == {"yaw": 471, "pitch": 640}
    flash[NVS_ADDRESS + 32] &= 0b00111111  # the state of the fourth entry
    assert nvs.calibration(bytes(flash)) == {"yaw": 471, "pitch": 635}


def test_a_blob_that_holds_an_entry_is_not_read_as_one(tmp_path):
    entry = nvs_partition(tmp_path, [*SERVO[:2], "zero_pos_2,data,i32,100"])[64 + 2 * 32 :][:32]
    flash = factory_flash(tmp_path, [*SERVO, f"blob,data,hex2bin,{entry.hex()}"])
    assert nvs.calibration(flash) == {"yaw": 471, "pitch": 635}
