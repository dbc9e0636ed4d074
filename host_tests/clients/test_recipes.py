"""The commands of docs/clients.md, as they are written there."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from mcpchan import robots
from mcpchan.robots import Robot
from support.deploying import TOKEN
from support.twin import Twin

DOCS = Path(__file__).parents[2] / "docs"
SCRIPTS = re.findall(r"```sh\n(.*?)```", (DOCS / "clients.md").read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def twin():
    with Twin(token=TOKEN) as twin:
        yield twin


@pytest.fixture
def shell(owner, twin):
    def run(script):
        path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(
            ["sh", "-ec", script], cwd=owner.folder, env=owner.environment | path, timeout=100
        )
        assert done.returncode == 0

    robots.save(Robot("desk", twin.url, TOKEN))
    return run


def script_with(word):
    [script] = [script for script in SCRIPTS if word in script]
    return script


def last_call(twin):
    return requests.get(f"{twin.view_url}/calls", timeout=30).json()[-1]


@pytest.mark.parametrize(
    ("event", "words", "emotion"), [("Stop", "Done", "happy"), ("Notification", "I need you", "doubtful")]
)
def test_a_hook_makes_the_robot_announce_it(twin, shell, event, words, emotion):
    hooks = json.loads((DOCS / "examples/claude-code-hooks.json").read_text())["hooks"]
    export = script_with("curl").splitlines()[0]
    shell(f"{export}\n{hooks[event][0]['hooks'][0]['command']}")
    assert words in last_call(twin)["arguments"] and not last_call(twin)["failed"]
    assert twin.call("get_status")["structuredContent"]["emotion"] == emotion


def test_one_curl_shows_a_message(twin, shell):
    shell(script_with("curl"))
    assert (last_call(twin)["tool"], last_call(twin)["failed"]) == ("say_message", False)


def test_the_shell_examples_move_the_head_and_save_a_screenshot(owner, twin, shell):
    shell(script_with("mcpchan tools"))
    assert twin.state()["yaw_deg"] == pytest.approx(30, abs=1.5)
    assert (owner.folder / "get_screenshot.png").read_bytes().startswith(b"\x89PNG")
