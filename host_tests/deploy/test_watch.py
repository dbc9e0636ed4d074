"""The loop that watches over the firmware, on MicroPython with a clock that runs as fast as it can."""

import pytest

from support.programs import run_micropython

PROGRAM = """
import gc, sys

class Outside:
    '''Stands for `machine`, the clock, Wi-Fi, the server and its task.'''
    now_ms = 0
    subscriptions = ()
    waiting = {waiting}
    def WDT(self, timeout): return self
    def feed(self): pass
    def done(self): return False
    def isconnected(self): return False
    def ticks_ms(self): return self.now_ms
    def ticks_add(self, a, b): return a + b
    def ticks_diff(self, a, b): return a - b
    def sleep_ms(self, ms):
        self.now_ms += ms
        system.running = self.now_ms < 300_000
        return ()

outside = sys.modules["machine"] = Outside()
import app
home = sys.modules.get("app.system", app)  # a release folds that module into its package
home.time = home.asyncio = outside
system = app.System("{mark}")
system.server = system.wlan = outside
system.due_s, system.has_owner_mods = {due_s}, {has_owner_mods}
watch = system.watch(outside)
hoard = None
gc.collect()
while gc.mem_free() > {free_bytes}:
    hoard = [hoard, bytearray(100)]
    gc.collect() if gc.mem_free() <= {free_bytes} else None
try:
    next(watch)
except Exception as error:
    hoard = None
    print(type(error).__name__, system.uptime_s)
"""


@pytest.mark.parametrize(
    ("situation", "ending", "within_s"),
    [
        ({"free_bytes": 1500}, "MemoryError", range(10, 20)),
        ({"free_bytes": 9000, "has_owner_mods": True}, "MemoryError", range(60, 120)),
        ({"free_bytes": 1500, "waiting": ["a call"]}, "MemoryError", range(60, 120)),
        ({"free_bytes": 9000, "has_owner_mods": True, "waiting": ["a call"]}, "StopIteration", [300]),
        ({"free_bytes": 9000}, "StopIteration", [300]),
        ({"has_owner_mods": True}, "StopIteration", [300]),
        ({"mark": "tried", "due_s": 90}, "RuntimeError", [90]),
    ],
    ids=[
        "full heap",
        "a mod's leak",
        "a call that fills the heap for good",
        "a mod beside endless calls",
        "a busy robot",
        "a mod with room",
        "an update that nobody confirms",
    ],
)
def test_only_a_robot_that_cannot_go_on_is_restarted(situation, ending, within_s):
    values = {"mark": "", "due_s": 9999, "has_owner_mods": False, "free_bytes": 50_000, "waiting": []}
    values |= situation
    name, uptime_s = run_micropython(PROGRAM.format(**values), modules=["app"], heap_kib=100).split()
    assert name == ending and int(uptime_s) in within_s
