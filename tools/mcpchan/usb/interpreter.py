"""Which MicroPython a board runs."""

from dataclasses import dataclass

from mcpchan.errors import UserError
from mcpchan.usb.repl import Repl

VERSION = (1, 29)

# What the stock images call themselves.
_IMAGES = {
    "Generic ESP32 module": "ESP32_GENERIC",
    "Generic ESP32 module with SPIRAM": "ESP32_GENERIC-SPIRAM",
    "Generic ESP32S3 module": "ESP32_GENERIC_S3",
    "Generic ESP32S3 module with Octal-SPIRAM": "ESP32_GENERIC_S3-SPIRAM_OCT",
}


@dataclass(frozen=True)
class Interpreter:
    chip: str
    chip_id: str  # its MAC address, in hex
    image: str | None  # None for someone's own build
    version: tuple[int, ...]
    files_at_root: bool  # UIFlow has them under /flash

    @property
    def will_do(self) -> bool:
        return self.version[:2] == VERSION and self.files_at_root


def identify(repl: Repl) -> Interpreter:
    machine, chip_id, version, folder = repl.value(
        "(os.uname().machine, machine.unique_id(), sys.implementation.version[:3], os.getcwd())"
    )
    module, _, chip = machine.rpartition(" with ")
    chip = chip.lower().replace("-", "")
    if chip not in ("esp32", "esp32s3"):
        raise UserError(f"{repl.port.name} is a {machine}, not an ESP32 or ESP32-S3: choose another --port")
    return Interpreter(chip, chip_id.hex(), _IMAGES.get(module), version, folder == "/")
