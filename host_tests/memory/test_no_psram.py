"""The whole of `basic-sg90` in its own heap of 120 KiB."""

import contextlib
import time

import pytest

from mcpchan.paths import FIRMWARE
from support.busy_day import busy_day
from support.twin import Twin, wait_until
from support.wire import Wire

LONG = "明日の会議は午前十時から、三階の大きな部屋で始まります。"
EVERYTHING = {"message": "はい、そうです", "emotion": "happy", "color": "red", "sound": "C5:40", "pitch": 3}


@pytest.fixture(scope="module")
def twin():
    with Twin("basic-sg90") as twin:
        yield twin
        assert twin.state()["boots"] == 1 and "MemoryError" not in twin.output()


@pytest.fixture
def wires(twin):
    """Six connections that have all been used."""
    with contextlib.ExitStack() as stack:
        opened = [stack.enter_context(Wire(twin.url, modern=number % 2 == 1)) for number in range(6)]
        for wire in opened:
            wire.call("hello_world")
        yield opened


def test_six_connections_a_japanese_scene_and_a_screenshot_fit(twin):
    for _ in range(2):
        busy_day(twin.url)
        twin.call("stop")  # takes the balloon away
        time.sleep(0.3)  # and the robot finds that the stream is closed


def test_the_longest_scene_fits(twin):
    reply = twin.text("perform", steps=[EVERYTHING | {"message": "はい", "yaw": n} for n in range(12)])
    assert reply.startswith("Played 12 of 12 steps")


def test_a_full_screen_of_question_fits_beside_five_other_connections(wires):
    reply = wires[0].call("ask_user", question=LONG, choices=["はい", "いいえ", "あとで"], timeout_s=0.1)
    assert reply.result["structuredContent"] == {"answer": None}


def test_six_long_replies_asked_for_at_once_all_come(wires):
    for wire in wires[:3]:
        wire.start("tools/list")
    for wire in wires[3:]:
        wire.start_call("get_screenshot")
    assert [len(wire.read().result["tools"]) for wire in wires[:3]] == [15] * 3
    assert [wire.read().result["content"][0]["type"] for wire in wires[3:]] == ["image"] * 3


def test_stop_passes_calls_that_wait_for_memory_and_they_do_not_run_after_it(twin, wires):
    playing, waiting, reading, stopping = wires[:4]
    playing.start_call("perform", steps=[EVERYTHING | {"message": LONG * 4, "yaw": 0}])
    wait_until(lambda: twin.state()["torque"])
    waiting.start_call("perform", steps=[{"yaw": 40}])
    reading.start_call("get_screenshot")
    time.sleep(0.3)
    assert twin.healthy()
    assert stopping.call("stop").text == "Stopped."
    assert "Ended by stop" in playing.read().text
    assert "stop was called" in waiting.read().complaint
    assert reading.read().result["content"][0]["type"] == "image"
    assert abs(twin.state()["yaw_deg"]) < 20


def test_a_call_that_is_cancelled_while_it_waits_for_memory_never_runs(twin, wires):
    playing, modern, older, cancelling = wires[0], wires[1], wires[2], wires[4]
    twin.call("stop")
    older.initialize()
    cancelling.headers = older.headers
    playing.start_call("perform", steps=[EVERYTHING | {"message": LONG}])
    wait_until(lambda: twin.state()["torque"])
    scene = {"name": "perform", "arguments": {"steps": [{"emotion": "angry"}]}}
    older.start("tools/call", scene, ident=7)
    modern.start("tools/call", scene)
    time.sleep(0.2)
    modern.sock.close()
    assert cancelling.notify("notifications/cancelled", {"requestId": 7}).status == 202
    assert older.read().body == b""
    assert playing.read().text.startswith("Done.")
    time.sleep(0.3)
    assert twin.call("get_status")["structuredContent"]["emotion"] == "happy"


def test_the_manuals_example_mod_fits_too():
    mod = FIRMWARE.parent / "docs/examples/focus_timer.py"
    with Twin("basic-sg90", mods=[mod]) as twin, Wire(twin.url) as wire:
        assert len(wire.rpc("tools/list").result["tools"]) > 15
        assert wire.call("perform", steps=[EVERYTHING | {"gesture": "nod"}]).text == "Done."
        assert wire.call("get_screenshot").result["content"][0]["type"] == "image"
