"""The firmware's part of `get_status`."""

import gc

import esp32
import machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from app.system import System


def status(system: "System") -> "dict[str, Any]":
    report = {
        "name": system.name,
        "wifi": _wifi(system),
        # gc.mem_free() counts the system's pool as well, though Wi-Fi cannot do without that.
        "memory": {
            "used_bytes": gc.mem_alloc(),
            "system_free_bytes": sum(area[1] for area in esp32.idf_heap_info(esp32.HEAP_DATA)),
        },
        "uptime_s": system.uptime_s,
        "last_reset": _last_reset(system),
        "safe_mode": system.safe_mode,
    }
    failed = {key.split(".")[1]: mod for key, mod in system.mods.items() if isinstance(mod, str)}
    if failed:
        report["failed_mods"] = failed
    if system.mark == "back":
        report["rolled_back"] = True
    return report


def _wifi(system: "System") -> "dict[str, Any]":
    try:
        return {"connected": True, "ip": system.wlan.ifconfig()[0], "rssi_dbm": system.wlan.status("rssi")}
    except OSError:
        return {"connected": False}


def _last_reset(system: "System") -> str:
    cause = machine.reset_cause()
    if cause == machine.PWRON_RESET:
        return "power on"
    if cause == machine.WDT_RESET:
        return "watchdog"
    return "crash" if system.crashes else "restart"
