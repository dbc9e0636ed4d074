"""`sys` as the ESP32 has it."""

import io as _io
import sys as _unix
from sys import byteorder, exit, modules, path, print_exception, stdin, version, version_info  # noqa: F401

from port import link as _link

platform = "esp32"
maxsize = 2**31 - 1
argv: "list[str]" = []


class implementation:
    """`_machine` and `_build` are set at boot."""

    name = _unix.implementation.name
    version = _unix.implementation.version
    _mpy = _unix.implementation._mpy & 0x3FF


class _Binary(_io.IOBase):
    """The host turns line ends into CRLF, as the ESP32 does, in all output but this."""

    def write(self, data: bytes, size: "int | None" = None) -> int:
        return _link.ask(b"console.write", 0, 0, data if size is None else memoryview(data)[:size])


class _Text(_io.IOBase):
    buffer = _Binary()

    def write(self, text: str) -> int:
        return _unix.stdout.write(text)


stdout = stderr = _Text()
