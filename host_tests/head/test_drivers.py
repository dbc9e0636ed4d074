"""The servo drivers against their makers' example packets."""

import pytest

from support.on_rig import on_rig

BOTH = pytest.mark.parametrize("echo", [False, True])


@on_rig
async def test_scs0009_packets_are_framed_as_in_the_examples(rig):
    from drivers.scs0009 import packet

    for servo, instruction, parameters, expected in (
        (1, 1, "", "FF FF 01 02 01 FB"),
        (2, 3, "2A 02FC 01F4 0000", "FF FF 02 09 03 2A 02 FC 01 F4 00 00 D4"),
        (2, 2, "38 02", "FF FF 02 04 02 38 02 BD"),
    ):
        assert packet(servo, instruction, bytes.fromhex(parameters)) == bytes.fromhex(expected), expected


@BOTH
@on_rig
async def test_scs0009_sets_the_goal_before_torque_and_moves_both_in_one_packet(rig, echo):
    from drivers.scs0009 import Servos

    wire = rig.Wire(["FF FF 01 02 00 FC", "FF FF 01 02 00 FC", "", "", "FF FF 02 02 00 FB"], echo)
    servos = Servos(wire, {1: "yaw", 2: "pitch"})
    await servos.hold(1, 460)
    await servos.move([(1, 460), (2, 764)])
    servos.release()
    await servos.torque_off(2)
    assert wire.sent == [
        "FF FF 01 09 03 2A 01 CC 00 14 00 00 E7",
        "FF FF 01 04 03 28 01 CE",
        "FF FF FE 12 83 2A 06 01 01 CC 00 14 00 00 02 02 FC 00 14 00 00 46",
        "FF FF FE 04 03 28 00 D2",
        "FF FF 02 04 03 28 00 CE",
    ], wire.sent


@BOTH
@pytest.mark.parametrize("piece", [2, 256])
@on_rig
async def test_the_example_replies_are_read_whole_or_in_pieces(rig, echo, piece):
    from drivers import scs0009, xl330

    for driver, servo, request, reply, data in (
        (scs0009, 2, "FF FF 02 04 02 38 02 BD", "FF FF 02 04 00 02 6C 8B", (620).to_bytes(2, "big")),
        (
            xl330,
            1,
            "FF FF FD 00 01 07 00 02 84 00 04 00 1D 15",
            "FF FF FD 00 01 08 00 55 00 00 08 00 00 1C 38",
            (2048).to_bytes(4, "little"),
        ),
    ):
        wire = rig.Wire([reply], echo, piece)
        assert await driver.Servos(wire, {})._ask(servo, bytes.fromhex(request), len(data)) == (0, data)
        assert len(wire.sent) == 1


@on_rig
async def test_an_echo_alone_is_no_answer(rig):
    from drivers import scs0009, xl330

    for driver in (scs0009, xl330):
        servos = driver.Servos(rig.Wire(echo=True), {2: "pitch servo"})
        assert "pitch servo does not answer" in await rig.error(servos.sense(2))
        assert "does not answer" in await rig.error(servos.torque_off(2))
        assert servos.peek(2) is None
    # This request would parse as position 0x3802.
    servos = scs0009.Servos(rig.Wire(echo=True), {2: "pitch servo"})
    assert "does not answer" in await rig.error(servos._ask(2, bytes.fromhex("FF FF 02 04 02 38 02 BD"), 2))


@on_rig
async def test_scs0009_errors_and_impossible_values_are_never_a_position(rig):
    from drivers.scs0009 import Servos, packet

    def servos(error, data):
        return Servos(rig.Wire([packet(2, error, bytes.fromhex(data))]), {2: "pitch"})

    assert await servos(0, "026C 8005 06BC").sense(2) == (620, 700)
    assert await servos(0x01, "026C 0000 0000").sense(2) == (620, 0)  # a sagging battery
    assert await servos(0x20, "026C 0000 0000").sense(2) == (620, 1000)
    assert "too hot" in await rig.error(servos(0x04, "026C 0000 0000").sense(2))
    assert "cannot sense" in await rig.error(servos(0x02, "026C 0000 0000").sense(2))
    assert "cannot sense" in await rig.error(servos(0, "FFFF 0000 0000").sense(2))
    assert servos(0, "FFFF 0000 0000").peek(2) is None
    await servos(0, "0014 03EB").prepare(2, 200, 0)
    for limits in ("0000 0000", "03EB 0014"):
        assert "endless rotation" in await rig.error(servos(0, limits).prepare(2, 200, 0))


@on_rig
async def test_xl330_packets_are_framed_and_stuffed_as_in_the_examples(rig):
    from drivers.xl330 import Servos, crc, packet

    assert crc(b"123456789", 0, 9) == 0xFEE8
    assert packet(1, 1, b"") == bytes.fromhex("FF FF FD 00 01 03 00 01 19 4E")
    assert packet(1, 2, b"\x84\0\4\0") == bytes.fromhex("FF FF FD 00 01 07 00 02 84 00 04 00 1D 15")
    stuffed = bytes.fromhex("FF FF FD 00 01 0A 00 03 74 00 FF FF FD FD FF 23 E5")
    assert packet(1, 3, b"\x74\0\xff\xff\xfd\xff") == stuffed
    wire = rig.Wire([packet(1, 0x55, bytes(7) + b"\xff\xff\xfd\xff")])
    assert await Servos(wire, {}).sense(1) == (-131073, 0)


@on_rig
async def test_xl330_moves_both_in_one_packet_as_in_the_example(rig):
    from drivers.xl330 import Servos

    wire = rig.Wire()
    await Servos(wire, {}).move([(1, 150), (2, 170)])
    assert wire.sent == ["FF FF FD 00 FE 11 00 83 74 00 04 00 01 96 00 00 00 02 AA 00 00 00 82 87"]


@pytest.mark.parametrize("name", ["scs0009", "xl330"])
@on_rig
async def test_a_motion_step_allocates_little(rig, name):
    import gc

    driver = getattr(__import__("drivers." + name), name)
    reply = driver.packet(1, 0, bytes(6)) if name == "scs0009" else driver.packet(1, 0x55, bytes(11))
    wire = rig.Wire()
    wire.write = lambda request: setattr(wire, "waiting", reply)
    servos = driver.Servos(wire, {})
    gc.disable()
    before = gc.mem_alloc()
    for _ in range(50):
        await servos.move([(1, 500), (2, 600)])
        await servos.sense(1)
    assert (gc.mem_alloc() - before) // 50 < 2200


@BOTH
@on_rig
async def test_xl330_starts_with_torque_off_then_mode_current_and_goal(rig, echo):
    from drivers.xl330 import Servos, packet

    ok = "FF FF FD 00 01 04 00 55 00 A1 0C"
    wire = rig.Wire([ok, packet(1, 0x55, b"\0\0\3")] + [ok] * 6, echo)
    servos = Servos(wire, {})
    await servos.prepare(1, 200, 80)
    await servos.hold(1, 2048)
    assert [wire.sent[index] for index in (0, 2, 3, 6, 7)] == [
        "FF FF FD 00 01 06 00 03 40 00 00 DE E6",
        "FF FF FD 00 01 06 00 03 0B 00 05 5C E3",
        "FF FF FD 00 01 07 00 03 66 00 50 00 4D 45",
        "FF FF FD 00 01 09 00 03 74 00 00 08 00 00 42 89",
        "FF FF FD 00 01 06 00 03 40 00 01 DB 66",
    ], wire.sent
    assert wire.sent[5][21:41] == "03 70 00 91 00 00 00"  # 145 units of 0.229 rpm: 199 degrees a second


@pytest.mark.parametrize(
    ("modes", "written"), [("00 05", []), ("04 05", ["0A 00 00"]), ("09 05", ["0A 00 08"])]
)
@on_rig
async def test_xl330_eeprom_is_written_only_where_it_differs(rig, modes, written):
    from drivers.xl330 import Servos, packet

    ok = "FF FF FD 00 01 04 00 55 00 A1 0C"
    wire = rig.Wire([ok, packet(1, 0x55, bytes.fromhex("00" + modes))] + [ok] * 4)
    await Servos(wire, {}).prepare(1, 200, 80)
    assert [sent[24:32] for sent in wire.sent if sent[21:23] == "03" and int(sent[24:26], 16) < 64] == written


@on_rig
async def test_an_xl330_that_has_shut_down_is_reported_and_rebooted(rig):
    from drivers.xl330 import Servos, packet

    wire = rig.Wire([packet(1, 0x55, reply) for reply in (b"\x80", b"\x80\0\5", b"\x80\x20", b"\x80")])
    assert "yaw shut down with hardware error 20" in await rig.error(
        Servos(wire, {1: "yaw"}).prepare(1, 200, 80)
    )
    assert wire.sent[-1][21:23] == "08"
    refusing = Servos(rig.Wire([packet(1, 0x55, b"\x07")]), {1: "yaw"})
    assert "refused a request (error 7)" in await rig.error(refusing.sense(1))
