"""The whole firmware, in the twin."""

import collections
import contextlib
import itertools
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import h11

from bench.meter import percentile, smallest, timed_ms
from support.busy_day import SCENE, busy_day
from support.speech_servers import openai_app, serving, wav_of
from support.twin import Twin, wait_until
from support.wire import Wire

ONE_LINE = "テストが通りました。"
LONG = "明日の会議は午前十時から、三階の大きな部屋で始まります。" * 4
CALLS = (
    ("hello_world", "", {"name": "Ada"}),
    ("add_numbers", "", {"a": 2, "b": 3.5}),
    ("get_current_time", "", {}),
    ("get_status", "", {}),
    ("get_screenshot", "", {}),
    ("set_emotion", "", {"emotion": "sad"}),
    ("set_leds", "", {"color": "cyan"}),
    ("set_preferences", "", {"brightness": 70}),
    ("wait_for_event", ", 1 s", {"timeout_s": 1}),
    ("ask_user", ", 1 s", {"question": "Merge it?", "timeout_s": 1}),
    ("play_sound", ", a chime", {"sound": "success"}),
    ("move_head", ", 1 s", {"yaw": 40, "pitch": 30, "duration_ms": 1000}),
    ("stop", "", {}),
    ("say_message", f", {len(ONE_LINE)} Japanese characters", {"message": ONE_LINE}),
    ("say_message", f", {len(LONG)} Japanese characters", {"message": LONG}),
    ("perform", ", 3 steps", {"steps": SCENE}),
)


def succeed(wire, tool, **arguments):
    reply = wire.call(tool, **arguments)
    assert not reply.result.get("isError"), reply.text


def come_to_rest(twin):
    """Ends the move and the balloon that follow a start, or a call."""
    twin.call("stop")
    time.sleep(0.4)


@contextlib.contextmanager
def settled(board, **options):
    with Twin(board, **options) as twin:
        twin.call("perform", steps=[{"message": ".", "yaw": 0}])  # it waits for the parts to start
        come_to_rest(twin)
        yield twin


def probed(twin, job, *arguments, **named):
    twin.start_probe()
    job(*arguments, **named)
    return twin.probe()


@contextlib.contextmanager
def repeating(job, pause_s):
    """Yields the list of the job's times in ms, which grows until the block ends."""
    times, ended = [], threading.Event()

    def repeat():
        while not ended.wait(pause_s):
            times.append(timed_ms(job))

    with ThreadPoolExecutor() as pool:
        running = pool.submit(repeat)
        try:
            yield times
        finally:
            ended.set()
        running.result()


def heap():
    def fits(board, heap_kib):
        try:
            with Twin(board, heap_kib=heap_kib, wait=False) as twin:
                wait_until(lambda: twin.healthy() or "MemoryError" in twin.output(), 20)
                assert twin.healthy()
                busy_day(twin.url)
                return twin.state()["boots"] == 1 and "MemoryError" not in twin.output()
        except (AssertionError, OSError, LookupError, ValueError, h11.ProtocolError):
            return False

    def row(board, sizes_kib, target):
        busy = []
        with settled(board, heap_kib=sizes_kib[-1]) as twin:
            time.sleep(6)  # borrowed code is dropped every 5 s
            resident_bytes = twin.probe()["live_bytes"]
            busy_day(twin.url, midway=lambda: busy.append(twin.probe()["live_bytes"]))
        least = smallest(lambda heap_kib: fits(board, heap_kib), sizes_kib)
        return f"`{board}`", resident_bytes / 1024, busy[0] / 1024, least, target

    yield "Heap, KiB", "At rest", "Under load", "Smallest that bears the load", "Target"
    with ThreadPoolExecutor() as pool:
        basic = pool.submit(row, "basic-sg90", range(100, 163), "120")
        kit = pool.submit(row, "stackchan-kit", range(144, 385, 8), "384")
        yield from (basic.result(), kit.result())


def step_gaps_ms(twin):
    """Between the goals of a 3 s move, while another client changes and reads the face."""
    emotions = itertools.cycle(("happy", "angry"))

    def disturb():
        succeed(other, "set_emotion", emotion=next(emotions))
        succeed(other, "get_screenshot")

    twin.call("move_head", yaw=-40)
    with Wire(twin.url) as other, repeating(disturb, 0.05):
        began_ms = twin.state()["ms"]
        twin.call("move_head", yaw=40, duration_ms=3000)
    goals = [write for write in twin.trace() if 500 < write["ms"] - began_ms < 2500 and write["bus"] != "i2c"]
    # A step opens with the yaw servo's goal: a pulse, or a write (not a read) on the serial bus.
    opening = collections.Counter(map(kind_of, goals)).most_common(1)[0][0]
    times = [write["ms"] for write in goals if kind_of(write) == opening]
    return [later - earlier for earlier, later in itertools.pairwise(times)]


def kind_of(write):
    return write.get("pin") or bytes.fromhex(write["hex"])[:6]


def boot_ms(twin):
    boots = twin.state()["boots"]
    twin.fault(power="cycle")
    return timed_ms(lambda: wait_until(lambda: twin.state()["boots"] > boots and twin.healthy(), 60, 0.01))


def motion():
    yield "The 20 ms step", "Bytes allocated", "Mean under load, ms", "Longest under load, ms"
    for board in ("basic-sg90", "stackchan-kit", "stackchan-rt"):  # one for each kind of servo
        with settled(board) as twin:
            gaps_ms = step_gaps_ms(twin)
            figures = probed(twin, twin.call, "move_head", yaw=-40, duration_ms=2000)
        yield f"`{board}`", figures["garbage_bytes"] // 100, statistics.mean(gaps_ms), max(gaps_ms)


def loop():
    def column(board):
        with settled(board) as twin:
            idle = probed(twin, time.sleep, 5)
            busy = probed(twin, busy_day, twin.url)
            with (
                Wire(twin.url) as wire,
                repeating(lambda: wire.http(None, None, "GET", "/health"), 0.007) as ms,
            ):
                twin.call("perform", steps=SCENE)
            frames = "{} to {}".format(*busy["frames"])
            return (
                busy["longest_block_ms"],
                percentile(ms, 99),
                frames,
                idle["garbage_bytes"] // 5,
                boot_ms(twin),
            )

    titles, targets = zip(
        ("Longest block under load, ms", "15"),
        ("`/health` during a scene, 99th percentile, ms", "25"),
        ("Deepest call chain under load, frames", "30"),
        ("Garbage at rest, bytes a second", "2,048"),
        ("Power-on to first answer, ms", ""),
        strict=True,
    )
    yield "Event loop", "`basic-sg90`", "`stackchan-kit`", "Target"
    yield from zip(titles, column("basic-sg90"), column("stackchan-kit"), targets, strict=True)


def tools():
    def row(twin, tool, remark, arguments):
        come_to_rest(twin)
        with Wire(twin.url) as wire:
            wire.rpc("ping")
            twin.start_probe()
            took_ms = timed_ms(lambda: succeed(wire, tool, **arguments))
            figures = twin.probe()
        return f"`{tool}`{remark}", round(took_ms), figures["garbage_bytes"], figures["longest_block_ms"]

    yield "A tool's first call on `stackchan-kit`", "Reply after, ms", "Bytes allocated", "Longest block, ms"
    with settled("stackchan-kit") as twin:
        with Wire(twin.url) as wire:
            listed = {tool["name"] for tool in wire.rpc("tools/list").result["tools"]}
        assert listed == {call[0] for call in CALLS}, "CALLS must have every tool"
        yield from (row(twin, *call) for call in CALLS)
    for rate_hz in (24_000, 22_050):  # the kit's amplifier takes the first as it is
        wav = wav_of((at % 100 * 200 for at in range(3 * rate_hz)), rate_hz)
        with (
            serving(openai_app([], synthesise=lambda _, wav=wav: wav)) as url,
            settled("stackchan-kit", settings={"speech": {"api": "openai", "url": url}}) as twin,
        ):
            yield row(twin, "say_message", f", 3 s of speech at {rate_hz:,} Hz", {"message": "Hello"})


def redraws(twin, duration_s):
    """The bytes of each burst on the SPI bus."""
    counts, end = [], time.monotonic() + duration_s
    while time.monotonic() < end:
        counts.append(twin.state()["spi_bytes"])
        time.sleep(0.01)
    pauses = [count for count, same in itertools.groupby(counts) if len(list(same)) > 1]
    return [after - before for before, after in itertools.pairwise(pauses)]


def screen():
    def bytes_for(emotion):
        before = twin.state()["spi_bytes"]
        twin.call("set_emotion", emotion=emotion)
        time.sleep(0.15)
        return twin.state()["spi_bytes"] - before

    yield "Drawing on 320 x 240", "SPI bytes", "Share of a whole frame, %"
    with settled("stackchan-kit") as twin:
        # At rest the face breathes and blinks. Shutting or opening the eyes alone is the smaller burst.
        bursts = redraws(twin, 9)
        changes = [bytes_for(emotion) for emotion in ("happy", "angry", "sad", "sleepy", "hot", "neutral")]
    for title, count in (
        ("A blink, shut and open", 2 * min(bursts)),
        ("A step of breathing", statistics.median_low(bursts)),
        ("A change of emotion, median", statistics.median_low(changes)),
    ):
        yield title, count, count * 100 / (320 * 240 * 2)
