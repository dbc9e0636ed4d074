"""What a head on serial servos does about what it reads."""

import pytest

from support.on_rig import on_rig


@on_rig
async def test_a_cold_boot_holds_the_pose_then_goes_slowly_to_rest(rig):
    await rig.kit(at=(200, 635), cold_boot=True)
    await rig.sleep(6000)
    assert (rig.yaw.path()[0], rig.pitch.path()[0]) == (200, 635)
    assert (rig.yaw.position, rig.pitch.position) == (471, 779) and not rig.driven()
    assert max(rig.yaw.strides()) <= 3


@on_rig
async def test_after_a_crash_the_head_stays_where_it_is(rig):
    head = await rig.kit(at=(200, 700))
    await rig.sleep(3000)
    assert set(rig.yaw.path()) == {200} and not rig.driven()
    assert head.status() == {"yaw": -85, "pitch": 20, "moving": False}


@on_rig
async def test_a_head_moved_by_hand_is_reported_and_moved_from_where_it_is(rig):
    head = await rig.kit()
    await head.move(60)
    await rig.sleep(2000)
    rig.yaw.position, since = 279, len(rig.yaw.goals)
    assert head.status()["yaw"] == -60
    await head.move(None, 30)
    assert set(rig.yaw.path(since)) == {279}


@on_rig
async def test_a_head_found_outside_the_range_is_held_there_and_only_brought_inward(rig):
    head = await rig.kit(at=(471 + 400, 632))
    for pitch in (-50, 85, -50, None):
        rig.spawn(head.move(999, pitch, 0))
        await rig.sleep(50)
    await rig.sleep(2000)
    for servo, found, outside in (
        (rig.yaw, 871, lambda raw: raw - 759),
        (rig.pitch, 632, lambda raw: 651 - raw),
    ):
        beyond = [max(outside(goal), 0) for goal in servo.path()]
        assert servo.path()[0] == found and beyond == sorted(beyond, reverse=True) and beyond[-1] == 0


@pytest.mark.parametrize(
    "calibration", [None, {"yaw": 460, "pitch": 620}, {"yaw": 450, "pitch": 125}, {"yaw": 90, "pitch": 800}]
)
@pytest.mark.parametrize(("found", "window"), [(635, (700, 840)), (133, (185, 360)), (421, (185, 360))])
@on_rig
async def test_without_a_believable_calibration_pitch_keeps_to_its_familys_window(
    rig, calibration, found, window
):
    head = await rig.start("stackchan-kit", (471, found), calibration)
    for pitch in (0, 90):
        move = await head.move(0, pitch)
        assert window[0] <= rig.pitch.position <= window[1] and rig.yaw.position == 460
        assert "mcpchan calibrate" in move.notes[-1]
    assert "Not calibrated" in head.status()["note"]


@pytest.mark.parametrize(
    ("board", "at", "zeros"),
    [
        ("stackchan-kit", (471, 441), None),
        ("stackchan-kit", (471, 579), None),
        ("stackchan-kit", (471, 20), None),
        ("stackchan-kit", (471, 300), {"yaw": 471, "pitch": 635}),
        ("stackchan-kit", (471, 604), {"yaw": 471, "pitch": 635}),
        ("stackchan-kit", (471, 635), {"yaw": 471, "pitch": 133}),
        ("stackchan-rt", (2048, 57), None),
        ("stackchan-rt", (2048, 2502), None),
    ],
)
@on_rig
async def test_a_reading_that_does_not_fit_the_zero_gets_no_goal(rig, board, at, zeros):
    head = await rig.start(board, at, zeros, cold_boot=True)
    assert "mcpchan calibrate" in await rig.error(head.move(0, 30))
    await rig.sleep(5000)
    assert rig.pitch.goals == rig.yaw.goals == rig.bus.power == []
    assert str(at[1]) in rig.robot.faults["head"] and head.status()["pitch"] is None
    assert await head.read_raw() == {"yaw": at[0], "pitch": at[1]}


@on_rig
async def test_the_fault_clears_once_the_head_is_put_where_it_can_be_trusted(rig):
    head = await rig.start("stackchan-kit", (471, 500))
    await rig.sleep(3000)
    rig.pitch.position = 700
    await rig.sleep(1500)
    assert not rig.robot.faults and rig.pitch.goals == []
    assert (await head.move(10)).outcome == "arrived"


@on_rig
async def test_a_measured_zero_outside_both_families_is_used_within_the_servos_travel(rig):
    head = await rig.start("stackchan-kit", (471, 800), {"yaw": 471, "pitch": 760, "checked": True})
    await head.move(0, 85)
    assert head.pitch_range == (5, 75) and rig.pitch.position == 1000


@pytest.mark.parametrize("turns", [-1, 1, 2])
@on_rig
async def test_an_xl330_that_has_counted_a_turn_does_not_unwind_it(rig, turns):
    head = await rig.start("stackchan-rt", (2048 + 4096 * turns, 4039), {"yaw": 2048, "pitch": 57})
    await head.move(45, -9)
    assert (rig.yaw.position, rig.pitch.position) == (1536 + 4096 * turns, 4096 + 57 + 102)


@on_rig
async def test_one_damaged_reading_is_never_made_a_goal(rig):
    head = await rig.kit()
    await rig.sleep(100)
    rig.bus.glitches = [660]
    await head.move(10)
    assert set(rig.pitch.path()) == {779}


@pytest.mark.parametrize(("reports_load", "within_ms"), [(True, 200), (False, 450)])
@on_rig
async def test_a_stall_ends_the_move_relaxes_and_is_reported(rig, reports_load, within_ms):
    head = await rig.kit()
    rig.yaw.stops, rig.yaw.reports_load = (0, 535), reports_load
    assert "yaw servo stalled at 20 degrees" in await rig.error(head.move(90))
    pressed_ms = min(ms for ms, goal in rig.yaw.goals if goal > 535)
    assert rig.clock.ms() - pressed_ms <= within_ms
    assert rig.yaw.goal == 535 and not rig.driven() and "stalled" in head.status()["note"]

    rig.yaw.stops, sent = (0, 1000), len(rig.yaw.goals)
    assert (await head.move(90)).outcome == "arrived" and "note" not in head.status()
    assert rig.yaw.goals[sent][0] - rig.yaw.goals[sent - 1][0] >= 1000


@on_rig
async def test_an_end_stop_met_through_a_wrong_zero_becomes_the_limit(rig):
    head = await rig.start("stackchan-kit", (471, 779), {"yaw": 471, "pitch": 680})
    rig.pitch.stops = (635, 920)
    assert "pitch servo stalled" in await rig.error(head.move(0, 85))
    since = len(rig.pitch.goals)
    move = await head.move(0, 85)
    assert head.pitch_range == (5, 73) and max(rig.pitch.path(since)) <= 920
    assert "After a stall" in move.notes[-1]


@on_rig
async def test_a_hand_that_holds_the_head_sets_no_limit(rig):
    head = await rig.kit(at=(471, 880))
    rig.pitch.stops = (880, 880)
    assert "stalled" in await rig.error(head.move(0, 85))
    assert head.pitch_range == (5, 85)


@on_rig
async def test_the_goal_waits_for_a_servo_that_is_held_back(rig):
    head = await rig.kit()
    rig.yaw.per_ms = 0.1
    task = rig.spawn(head.move(90, None, 0))
    while not task.done():
        await rig.sleep(20)
        assert rig.yaw.goal - rig.yaw.position <= 25 * 3.2
    assert (await task).outcome == "arrived" and rig.yaw.position >= 757


@on_rig
async def test_a_servo_that_is_shaken_and_gets_nowhere_counts_as_stalled(rig):
    head = await rig.kit()
    task = rig.spawn(rig.error(head.move(90)))
    while not task.done():
        rig.yaw.stops = (471 + rig.clock.ms() // 10 % 7 * 2,) * 2
        await rig.sleep(10)
    assert "yaw servo stalled" in await task and rig.clock.ms() < 2500


@on_rig
async def test_a_hung_bus_gives_an_error_then_a_power_cycle_mends_it_without_a_move(rig):
    head = await rig.kit()
    task = rig.spawn(rig.error(head.move(90, None, 2000)))
    await rig.sleep(800)
    rig.bus.hung, since = True, len(rig.yaw.goals)
    assert "does not answer" in await task
    assert "does not answer" in rig.robot.faults["head"] and head.status()["yaw"] is None
    await rig.sleep(2000)
    assert rig.bus.power == [False, True] and not rig.robot.faults and not rig.driven()
    assert rig.yaw.path(since) == [int(rig.yaw.position)]
    assert (await head.move(0)).outcome == "arrived"


@pytest.mark.parametrize(("board", "cycles"), [("stackchan-kit", 7), ("stackchan-rt", 0)])
@on_rig
async def test_an_unplugged_body_is_power_cycled_ever_more_rarely_and_found_again(rig, board, cycles):
    head = await rig.start(board)
    rig.bus.silent = True
    assert "does not answer" in await rig.error(head.move(10))
    await rig.sleep(70_000)
    assert rig.bus.power == [False, True] * cycles, rig.bus.power
    rig.bus.silent = False
    await rig.sleep(1500)
    assert not rig.robot.faults


@on_rig
async def test_a_lost_release_is_repeated_until_it_is_confirmed(rig):
    head = await rig.kit()
    await head.move(10)
    rig.bus.deaf_to_release = True
    head.stop()
    await rig.sleep(100)
    assert not rig.driven()
