"""Finding the robot's serial port, and saying why it cannot be opened."""

import errno
import sys
import time
from typing import Annotated

import serial
import typer
from serial.tools import list_ports

from mcpchan.errors import UserError

PortOption = Annotated[str | None, typer.Option(help="The robot's serial port. Default: the only one")]

# Espressif's native USB, and the bridges of Silicon Labs, WCH and FTDI.
_VENDORS = {0x303A, 0x10C4, 0x1A86, 0x0403}
_NO_PORT = (
    "plug the robot in with a USB cable that carries data, and switch it on. "
    "An older board may need the CP210x or CH9102 driver"
)


def candidates() -> list[str]:
    return sorted(port.device for port in list_ports.comports() if port.vid in _VENDORS)


class Port:
    """A port's name changes when an ESP32-S3 goes between its bootloader and MicroPython."""

    def __init__(self, name: str | None) -> None:
        found = [] if name and "://" in name else candidates()
        if not name and not found:
            raise UserError(f"no robot found on USB: {_NO_PORT}")
        if not name and len(found) > 1:
            raise UserError(
                f"several boards are on USB: choose with --port (PORT= with make): {', '.join(found)}"
            )
        self.name = name or found[0]
        self._on_usb = self.name in found
        self._others = set(found) - {self.name}

    def find_again(self, timeout_s: float) -> bool:
        """After a reset. A port that belonged to another board before is never taken."""
        deadline = time.monotonic() + timeout_s
        while self._on_usb:
            time.sleep(1)  # the old name lingers for a moment
            found = [name for name in candidates() if name not in self._others]
            if self.name in found or len(found) == 1:
                self.name = self.name if self.name in found else found[0]
                break
            if time.monotonic() > deadline:
                return False
        return True

    def failure(self) -> UserError:
        """Why it would not open. mpremote and esptool both hide the cause, so try once more."""
        try:
            serial.serial_for_url(self.name, exclusive=True).close()
        except (OSError, ValueError) as error:
            return UserError(f"cannot open {self.name}: {_explain(error)}")
        return UserError(f"{self.name} came and went: check the cable, then try again")


def _explain(error: Exception) -> str:
    code = getattr(error, "errno", None)
    # Windows reports a port in use as "access is denied", and pyserial keeps only the text of it.
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError(" in str(error):
        return "it is busy. Close the serial monitor, Thonny, M5Burner or mpremote that holds it"
    if code in (errno.EACCES, errno.EPERM):
        fix = "Run `sudo usermod -aG dialout $USER` (uucp on Arch), then log in again"
        return f"you are not permitted to use it. {fix if sys.platform == 'linux' else 'Check its owner'}"
    if code == errno.ENOENT or "FileNotFoundError(" in str(error):
        found = candidates()
        return (
            f"there is no such port. Try {' or '.join(found)}"
            if found
            else f"there is no such port: {_NO_PORT}"
        )
    return f"{error}. Check the name of the port"
