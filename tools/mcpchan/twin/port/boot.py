"""Makes the unix port look like an ESP32, then runs what the host's console hands it: main.py first."""

import builtins
import io
import sys

import vfs
from port import gc, link, names, os, probe, scheduler, time
from port import sys as esp32_sys
from port.flash import Flash

_STAND_INS = {
    name: __import__("port." + name, None, None, ("",))
    for name in "errno esp32 gc machine micropython neopixel network ntptime os socket sys time vfs".split()  # noqa: SIM905
}
_STAND_INS.update(
    {"u" + name: _STAND_INS[name] for name in ("errno", "machine", "os", "socket", "sys", "time")}
)
_UNIX_ONLY = ("argparse", "ffi", "termios")
_unix_import = builtins.__import__


def _import(
    name: str, globals: object = None, locals: object = None, wanted: object = None, level: int = 0
) -> object:
    if not level:
        if name in _STAND_INS:
            return _STAND_INS[name]
        if name in _UNIX_ONLY:
            raise ImportError("no module named '" + name + "'")
    if probe.running:
        probe.note_depth()
    sys.path = esp32_sys.path
    probe.importing += 1
    try:
        return _unix_import(name, globals, locals, wanted, level)
    finally:
        probe.importing -= 1


def run() -> None:
    messages_fd, answers_fd, notices_fd, pool_bytes, gc._port_bytes = map(int, sys.argv[2:])
    names.start_pool(pool_bytes)
    gc.threshold(-1)
    link.connect(messages_fd, answers_fd, notices_fd)
    flash = Flash(sys.argv[1])
    identity = esp32_sys.implementation
    identity._machine, identity._build, time._ticks_offset_us, time._clock_offset_us = link.call(
        b"system.start"
    )
    vfs.umount("/")
    vfs.mount(vfs.VfsLfs2(flash), "/")
    os.chdir("/")
    esp32_sys.path[:] = ["", ".frozen", "/lib"]
    for name in list(sys.modules):
        if name.startswith("port"):
            del sys.modules[name]
    scheduler.install()
    probe.note_ground()
    builtins.__import__ = _import

    scope = {"__name__": "__main__"}
    complaint = ""
    while True:
        try:
            code = _compile(*link.call(b"console.next_job", complaint))
            complaint = ""
            exec(code, scope)
        except SystemExit:
            link.call(b"console.soft_reset")
        except BaseException as error:
            traceback = io.StringIO()
            sys.print_exception(error, traceback)
            complaint = traceback.getvalue()


def _compile(name: str, source: "str | None", mode: str) -> object:
    """Without a source, `name` is a start-up file, which need not exist."""
    if source is None:
        source = ""
        if name in os.listdir("/"):
            with open("/" + name) as file:
                source = file.read()
    return compile(source, name, mode)
