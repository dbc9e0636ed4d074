"""What shows from outside that a robot is well."""

import contextlib
import itertools
import statistics
from pathlib import Path

import h11

from support.twin import KIT_AT_REST, Twin, wait_until
from support.wire import Wire

BASIC, KIT = "basic-sg90", "stackchan-kit"
YAW_PIN = 16  # the Basic's


def mod(name):
    return Path(__file__).with_name("mods") / f"{name}.py"


@contextlib.contextmanager
def started(board=BASIC, mods=(), faults=None, **options):
    """A twin whose parts are all up. It has to be well at the end."""
    faults = (KIT_AT_REST if board == KIT else {}) | (faults or {})
    with Twin(board, mods=[mod(name) for name in mods], faults=faults or None, **options) as twin:
        wait_until(lambda: not status(twin)["starting"])
        yield twin
        assert_well(twin)


def status(twin):
    def reply():
        with Wire(twin.url, twin.token) as wire:
            answer = wire.call("get_status")
        return answer.status != 503 and answer  # the fault under test may have taken the heap

    return wait_until(reply, 5, 0.2).result["structuredContent"]


def back_after(twin, boots, timeout_s=60):
    """The status, once the robot has started more than `boots` times and answers."""
    wait_until(lambda: twin.state()["boots"] > boots, timeout_s, 0.1)
    twin.wait_until_healthy()
    return status(twin)


def assert_well(twin):
    """Each part takes a new job, and the servos relax after it."""
    wait_until(lambda: not status(twin)["faults"], 40, 0.1)
    step = {"yaw": 5, "message": "OK", "sound": "C5:50", "color": "blue"}
    assert twin.text("perform", steps=[step]) == "Done."
    wait_until(lambda: not twin.state()["torque"])


def assert_all_connections_are_free(twin):
    """With one of the seven leaked, a newcomer would push out an older one, each time that this is tried.

    A passing shortage of memory may do that too.
    """

    def seven_stay_open():
        with contextlib.ExitStack() as stack, contextlib.suppress(ConnectionError, h11.RemoteProtocolError):
            wires = [stack.enter_context(Wire(twin.url)) for _ in range(7)]
            return all(wire.rpc("ping").status == 200 for wire in wires * 2)

    assert any(seven_stay_open() for _ in range(3))


def has_balloon(twin):
    return twin.screen().convert("L").getpixel((160, 234)) > 200


def yaw_pulses(twin, since_ms=0):
    writes = [write for write in twin.trace() if write.get("pin") == YAW_PIN and write["ms"] >= since_ms]
    return [(write["ms"], write["pulse_us"]) for write in writes if write["pulse_us"]]


def assert_rhythm(pulses):
    """A goal each 20 ms, within 200 degrees a second. The margins are for a PC that has other work."""
    pairs = list(itertools.pairwise(pulses))
    gaps_ms = sorted(later[0] - earlier[0] for earlier, later in pairs)
    tenths_ms = statistics.quantiles(gaps_ms, n=10)
    assert 17 < tenths_ms[4] < 45 and tenths_ms[8] < 150 and gaps_ms[-1] < 2000, tenths_ms
    assert tenths_ms[0] < 25, tenths_ms
    assert max(abs(later[1] - earlier[1]) for earlier, later in pairs) <= 1900 / 180 * 4 + 1
