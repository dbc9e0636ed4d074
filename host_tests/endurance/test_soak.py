"""Eight clients of both eras share a robot without PSRAM, and none gets a wrong reply."""

import base64
import collections
import contextlib
import io
import random
import time
from concurrent.futures import ThreadPoolExecutor

import h11
import pytest
from PIL import Image

from support.effort import times
from support.twin import Twin
from support.wire import Wire

TOKEN = "a-token-for-the-long-run"
CLIENTS = 8
CALLS = times(1600, 200_000)


class Refused(Exception):
    """The robot had no room for this call."""


class Visitor:
    """Each method that starts with `do_` makes one call, and checks the reply against what it sent."""

    def __init__(self, url, seed):
        self.url, self.seed, self.chance = url, seed, random.Random(seed)
        self.wire = None
        self.count = 0

    def kanji(self, count):
        return "".join(chr(self.chance.randrange(0x4E00, 0x9FA0)) for _ in range(count))

    def hang_up(self):
        if self.wire:
            self.wire.sock.close()
        self.wire = None

    def rpc(self, method, params=None):
        self.count += 1
        ident = f"{self.seed}-{self.count}"
        while True:
            reused = bool(self.wire)
            self.wire = self.wire or Wire(self.url, TOKEN, modern=self.seed % 2 == 1, timeout_s=60)
            try:
                head = self.wire.start(method, params, ident=ident).read_head()
                break
            except (ConnectionError, h11.RemoteProtocolError):
                assert reused  # as every HTTP client does, it sends again if an idle connection was closed
                self.hang_up()
        try:
            reply = self.wire.read_rest(head)
        except h11.RemoteProtocolError as error:
            self.hang_up()
            raise Refused("cut off") from error  # a reply that has begun cannot become a 503
        if reply.headers.get("connection") == "close" or self.chance.random() < 0.03:
            self.hang_up()
        if reply.status == 503:
            raise Refused
        assert reply.json["id"] == ident
        return reply

    def call(self, tool, **arguments):
        reply = self.rpc("tools/call", {"name": tool, "arguments": arguments, "_meta": {"progressToken": 1}})
        if reply.result.get("isError") and "busy" in reply.text:
            raise Refused
        return reply

    def done(self, tool, **arguments):
        reply = self.call(tool, **arguments)
        assert not reply.result.get("isError"), reply.text
        return reply

    def do_greet(self):
        name = self.kanji(self.chance.randint(1, 12))
        assert self.done("hello_world", name=name).text == f"Hello, {name}!"

    def do_add(self):
        a, b = self.chance.randrange(10**6), self.chance.randrange(10**6)
        assert str(a + b) in self.done("add_numbers", a=a, b=str(b)).text

    def do_slip(self):
        name = f"n{self.chance.getrandbits(40):x}"
        assert name in self.call("hello_world", **{name: self.kanji(1)}).complaint

    def do_ping(self):
        assert "result" in self.rpc("server/discover" if self.seed % 2 else "ping").json

    def do_status(self):
        assert self.done("get_status").result["structuredContent"]["faults"] == {}

    def do_emotion(self):
        emotion = self.chance.choice(("happy", "sad", "angry", "sleepy"))
        assert emotion in self.done("set_emotion", emotion=emotion.upper()).text

    def do_lights(self):
        self.done("set_leds", color=f"#{self.chance.getrandbits(24):06x}")

    def do_move(self):
        self.done("move_head", yaw=self.chance.uniform(-120, 120), pitch=self.chance.uniform(-60, 60))

    def do_list(self):
        assert len({tool["name"] for tool in self.rpc("tools/list").result["tools"]}) == 15

    def do_screenshot(self):
        data = base64.b64decode(self.done("get_screenshot").result["content"][0]["data"])
        assert Image.open(io.BytesIO(data)).convert("RGB").size == (320, 240)

    def do_scene(self):
        first = {"message": self.kanji(self.chance.randint(1, 6)), "gesture": "nod", "sound": "beep"}
        reply = self.done("perform", steps=[first, {"emotion": "neutral", "color": "off"}])
        assert reply.text.startswith("Played 2 of 2 steps")

    def do_wait(self):
        assert self.done("wait_for_event", timeout_s=0.05).result["structuredContent"]["events"] == []

    def do_listen(self):
        self.hang_up()
        with Wire(self.url, TOKEN, modern=self.seed % 2 == 1, timeout_s=60) as wire:
            if wire.modern:
                wire.start("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
            status = (wire.read_head() if wire.modern else wire.open_stream()).status
            if status == 503:
                raise Refused
            assert status in (200, 405)
            time.sleep(0.2)


# Most calls are quick ones, or the run would take days.
WEIGHTS = {"greet": 400, "add": 250, "slip": 150, "ping": 100, "status": 40, "emotion": 15, "lights": 25}
WEIGHTS |= {"move": 2, "list": 5, "screenshot": 2, "scene": 2, "wait": 5, "listen": 4}


def visit(url, seed, deeds):
    visitor, refused = Visitor(url, seed), collections.Counter()
    with contextlib.ExitStack() as stack:
        stack.callback(visitor.hang_up)
        for deed in deeds:
            try:
                getattr(visitor, "do_" + deed)()
            except Refused as refusal:
                refused[" ".join((deed, *refusal.args))] += 1
    return refused


def crowd(url, first_seed, plan):
    with ThreadPoolExecutor(CLIENTS) as pool:
        runs = [pool.submit(visit, url, first_seed + seed, plan(seed)) for seed in range(CLIENTS)]
        return sum((run.result() for run in runs), collections.Counter())


def heap_at_rest(twin):
    """The balloon and borrowed code go by themselves, within 5 s each."""
    twin.call("perform", steps=[{"emotion": "neutral", "color": "off"}])
    readings = []
    for _ in range(10):
        time.sleep(1)
        readings.append(twin.probe()["live_bytes"])
    return min(readings)


@pytest.mark.timeout(times(200, 7200))
def test_no_reply_is_wrong_and_the_heap_does_not_grow():
    def mixed(seed):
        return random.Random(seed).choices(list(WEIGHTS), list(WEIGHTS.values()), k=CALLS // CLIENTS)

    with Twin("basic-sg90", token=TOKEN) as twin:
        crowd(twin.url, 100, lambda seed: list(WEIGHTS)[seed % 4 :: 4] + ["greet"] * 20)
        warm_bytes = heap_at_rest(twin)
        refused = crowd(twin.url, 0, mixed)
        grown_bytes = heap_at_rest(twin) - warm_bytes
        print(
            f"{CALLS} calls, refused for lack of room: {dict(refused)}. The heap grew by {grown_bytes} bytes"
        )
        assert twin.state()["boots"] == 1
        assert grown_bytes <= 1024
        assert refused.total() <= CALLS / times(100, 1000)
