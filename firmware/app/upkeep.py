"""What has to be done when Wi-Fi comes or goes, and now and then."""

from micropython import const

from ondemand import borrow
from robot.tasks import spawn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from app.system import System

_URL_SHOWN_MS = const(10_000)
_JOINING_S = const(8)  # statuses seen sooner may be left over from the attempt before
_REJOIN_S = const(30)
_REMIND_S = const(5)
_TRIAL_S = const(90)
_CALM_S = const(600)
_CLOCK_S = const(6 * 3600)


def run(system: "System") -> None:
    now_s = system.uptime_s
    if system.mark == "tried" and now_s >= _TRIAL_S:
        raise RuntimeError("the update was not confirmed over Wi-Fi in time")
    if system.crashes and not system.safe_mode and now_s >= _CALM_S:
        with borrow("app.crashes") as crashes:
            crashes.forget(system)

    online = system.wlan.isconnected()
    changed = online != system.online
    if changed:
        system.since_s = now_s
    waited_s = now_s - system.since_s
    if online and system.safe_mode and not changed:
        face = system.robot.face
        if face and not face.showing:  # a message or a question took the notice away
            _show(system, _url(system), None)
        wait_s = _REMIND_S
    elif online:
        if changed:
            url = _url(system)
            system.log("ready at " + url)
            _show(system, url, _URL_SHOWN_MS)
        if not system.clock_set or waited_s >= _CLOCK_S:
            with borrow("app.clock") as clock:
                spawn(clock.set_clock(system))
        # Ever less often: soon again in case that fails, and in the end only against drift.
        wait_s = _REMIND_S if system.safe_mode else min(max(waited_s * 2, 30), _CLOCK_S)
    elif waited_s < _JOINING_S:
        wait_s = _JOINING_S - waited_s
    else:
        _explain(system, rejoin=waited_s >= _REJOIN_S)
        wait_s = _REJOIN_S
    system.online = online
    if system.crashes and now_s < _CALM_S:
        wait_s = min(wait_s, _CALM_S - now_s)
    system.due_s = min(now_s + wait_s, _TRIAL_S) if system.mark == "tried" else now_s + wait_s


def _url(system: "System") -> str:
    return "http://%s:%d/mcp" % (system.wlan.ifconfig()[0], system.port)


def _explain(system: "System", rejoin: bool) -> None:
    with borrow("app.store") as store:
        settings = store.load()
    with borrow("app.wifi") as wifi:
        text = "No Wi-Fi: " + wifi.reason(system, settings)
        if not system.lines.endswith(text.encode() + b"\n"):
            system.log(text)
        _show(system, text, None)
        if rejoin:  # the driver retries by itself, but is known to get stuck
            wifi.join(system, settings)


def _show(system: "System", text: str, ms: "int | None") -> None:
    if system.safe_mode:
        text, ms = "Safe mode: mods are off after crashes. " + text, None
    if system.robot.face:
        system.robot.face.notice(text, ms)
