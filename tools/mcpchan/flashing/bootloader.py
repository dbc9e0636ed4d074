"""The chip's ROM bootloader, through esptool."""

import contextlib
from collections.abc import Iterator

import esptool
from esptool import cmds
from esptool.util import flash_size_bytes

from mcpchan import terminal
from mcpchan.errors import UserError
from mcpchan.flashing.backups import Backups, md5_of
from mcpchan.usb.ports import Port

_FAST_BAUD = 460_800
_PIECE_BYTES = 0x10000
_FILESYSTEM_ADDRESS = 0x200000
# esptool ends its packet reader with StopIteration when the chip stops answering.
_FAILURES = (esptool.FatalError, OSError, StopIteration)

HOLD_RST = (
    "On a CoreS3 or the kit, hold RST for about 3 s until the green LED lights. "
    "On a DevKit, hold BOOT while you tap EN"
)


class Bootloader:
    """Leaving the `with` resets the chip, so that it starts whatever its flash then holds."""

    def __init__(self, port: Port) -> None:
        self._port = port
        self._connect(_FAST_BAUD)
        self.chip = self._esp.CHIP_NAME.lower().replace("-", "")
        with self._connected():
            self.chip_id = bytes(self._esp.read_mac()).hex()
            self.flash_bytes = flash_size_bytes(cmds.detect_flash_size(self._esp))
            if not self.flash_bytes:
                raise UserError("the chip's flash is of unknown size, so it cannot be backed up or erased")
            self._esp.flash_set_parameters(self.flash_bytes)
        self.backups = Backups(self.chip_id)

    def __enter__(self) -> "Bootloader":
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(*_FAILURES):
            if self.chip == "esp32s3":
                # machine.bootloader() sets this flag. A held RST latches a pin that the watchdog frees.
                esp = self._esp
                esp.write_reg(esp.RTC_CNTL_OPTION1_REG, 0, esp.RTC_CNTL_FORCE_DOWNLOAD_BOOT_MASK)
                cmds.reset_chip(esp, "watchdog-reset")
            else:
                cmds.reset_chip(self._esp)
        self._esp._port.close()

    def has_micropython_files(self) -> bool:
        with self._connected():
            return self._esp.flash_md5sum(_FILESYSTEM_ADDRESS + 8, 8) == md5_of(b"littlefs")

    def back_up(self) -> None:
        """Returns only when the PC holds a verified copy of the whole flash."""
        try:
            self._back_up()
        except _FAILURES:
            print("Reading failed. Trying again at a lower speed")
            self._esp._port.close()
            self._connect(esptool.ESPLoader.ESP_ROM_BAUD)
            with self._connected():
                self._back_up()

    def write(self, address: int, data: bytes, *, erase_all: bool) -> None:
        with self._connected():
            cmds.write_flash(self._esp, [(address, data)], erase_all=erase_all)

    def _back_up(self) -> None:
        md5 = self._esp.flash_md5sum(0, self.flash_bytes)
        path = self.backups.matching(md5)
        if not path:
            flash = bytearray()
            blank = b"\xff" * _PIECE_BYTES
            with terminal.progress("Backing up") as report:
                for address in range(0, self.flash_bytes, _PIECE_BYTES):
                    is_blank = self._esp.flash_md5sum(address, _PIECE_BYTES) == md5_of(blank)
                    flash += blank if is_blank else self._esp.read_flash(address, _PIECE_BYTES)
                    report(len(flash), self.flash_bytes)
            if md5_of(bytes(flash)) != md5:
                raise esptool.FatalError("the backup differs from the flash")
            path = self.backups.add(bytes(flash))
        print(f"The flash is backed up in {path}")

    def _connect(self, baud: int) -> None:
        try:
            self._esp = cmds.detect_chip(self._port.name)
        except _FAILURES as error:
            if str(error).startswith("Could not open"):
                raise self._port.failure() from error
            raise UserError(
                f"no ESP32 bootloader answers on {self._port.name}. {HOLD_RST}. Then run this again"
            ) from error
        with self._connected():
            if self._esp.get_flash_encryption_enabled() or self._esp.get_secure_boot_enabled():
                raise UserError(
                    "this chip has flash encryption or secure boot on, and cannot run MicroPython"
                )
            self._esp = cmds.run_stub(self._esp)
            if baud != esptool.ESPLoader.ESP_ROM_BAUD:
                self._esp.change_baud(baud)
            cmds.attach_flash(self._esp)

    @contextlib.contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            cause = str(error).partition("\n")[0] or "no answer"
            raise UserError(
                f"lost the chip on {self._port.name} ({cause}): try another cable or USB socket, "
                "and run this again. Nothing is erased before it is backed up"
            ) from error
