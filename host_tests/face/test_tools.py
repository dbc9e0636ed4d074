"""The tools as a client sees them, on the whole firmware in the twin."""

import base64
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from support.twin import Twin, wait_until

DOOR_MOD = """
def setup(server, robot):
    @server.tool("Opens the door", guard=robot.senses.confirm("Open the door?"))
    def open_door():
        return "opened"
"""


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    mod = tmp_path_factory.mktemp("mods") / "door.py"
    mod.write_text(DOOR_MOD)
    with Twin(mods=[mod]) as twin:
        yield twin


def screenshot(twin):
    (block,) = twin.call("get_screenshot")["content"]
    assert (block["type"], block["mimeType"]) == ("image", "image/png")
    return Image.open(io.BytesIO(base64.b64decode(block["data"]))).convert("RGB")


def screenshot_is_the_glass(twin):
    """The face breathes between the two, so this is asked until they fall on the same moment."""
    glass = twin.screen().convert("RGB")
    return glass.getbbox() and screenshot(twin).tobytes() == glass.tobytes()


def answered(twin, tool, arguments, act):
    """Calls the tool, and acts once a choice is on the glass."""

    def choice_is_up():
        red, _, blue = twin.screen().convert("RGB").getpixel((12, 220))
        return blue > red

    wait_until(lambda: not choice_is_up())
    with ThreadPoolExecutor() as pool:
        result = pool.submit(twin.call, tool, **arguments)
        wait_until(choice_is_up)
        screenshot(twin)  # is served meanwhile, and waits until all is drawn
        act()
        return result.result()


def test_set_emotion_changes_the_glass_and_the_screenshot_shows_it(kit):
    assert kit.text("set_emotion", emotion="Happy") == "The face is now happy"
    assert any(red > 200 > green for _, (red, green, _) in kit.screen().convert("RGB").getcolors())
    assert wait_until(lambda: screenshot_is_the_glass(kit))


def test_ask_user_returns_what_was_touched(kit):
    question = {"question": "お茶にしますか？", "choices": ["はい", "いいえ"]}
    result = answered(kit, "ask_user", question, lambda: kit.input(touch=[240, 220]))
    assert result["structuredContent"] == {"answer": "いいえ"}


def test_ask_user_gives_null_when_nobody_answers(kit):
    assert kit.call("ask_user", question="There?", timeout_s=0.2)["structuredContent"] == {"answer": None}


def test_stop_ends_a_question(kit):
    result = answered(kit, "ask_user", {"question": "There?"}, lambda: kit.call("stop"))
    assert result["isError"] and "stop" in result["content"][0]["text"]


@pytest.mark.parametrize(("x", "reply"), [(80, "opened"), (240, "open_door was not run")])
def test_a_mods_tool_runs_only_after_yes(kit, x, reply):
    result = answered(kit, "open_door", {}, lambda: kit.input(touch=[x, 220]))
    assert reply in result["content"][0]["text"]


def test_a_pat_is_an_event(kit):
    kit.input(head="pat")
    (event,) = kit.call("wait_for_event", type="pat")["structuredContent"]["events"]
    assert event["type"] == "pat" and event["age_ms"] >= 0


def test_a_robot_without_psram_is_answered_by_button():
    with Twin("basic-sg90") as twin:
        result = answered(twin, "ask_user", {"question": "Deploy?"}, lambda: twin.input(button="A"))
        assert result["structuredContent"] == {"answer": "Yes"}


def test_a_monochrome_screenshot_is_the_glass():
    with Twin("devkit-ssd1306") as twin:
        twin.call("set_emotion", emotion="hot")
        assert wait_until(lambda: screenshot_is_the_glass(twin))
