"""Joining the owner's network, and saying why that fails."""

import network

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from app.system import System


def join(system: "System", settings: "dict[str, Any]") -> None:
    network.hostname(system.name)
    wlan = system.wlan = network.WLAN(network.STA_IF)
    try:
        wlan.active(True)
        wlan.config(pm=wlan.PM_NONE)  # power saving adds up to a second to each call
        wlan.disconnect()  # an attempt may be under way, even from before a soft reset
        wlan.connect(settings["wifi"]["ssid"], settings["wifi"]["password"])
    except OSError as error:
        system.log(error)


def reason(system: "System", settings: "dict[str, Any]") -> str:
    status, ssid = system.wlan.status(), settings["wifi"]["ssid"]
    if status == network.STAT_NO_AP_FOUND:
        return 'cannot find "%s". Check the name. It must be a 2.4 GHz network, not 5 GHz only.' % ssid
    if status == network.STAT_WRONG_PASSWORD:
        return 'wrong password for "%s".' % ssid
    # Many routers answer a wrong password with a handshake that times out, which has no status of its own.
    return 'cannot join "%s". Check the password and the signal.' % ssid
