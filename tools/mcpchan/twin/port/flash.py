"""The flash chip under littlefs. The host does the writing, so that it can cut the power."""

from micropython import const
from port import link

_BLOCK_BYTES = const(4096)
_COUNT = const(4)
_SIZE = const(5)
_ERASE = const(6)


class Flash:
    def __init__(self, path: str) -> None:
        self.image = open(path, "r+b")  # noqa: SIM115

    def readblocks(self, block: int, into: bytearray, offset: int = 0) -> None:
        self.image.seek(block * _BLOCK_BYTES + offset)
        self.image.readinto(into)

    def writeblocks(self, block: int, data: bytes, offset: int = 0) -> None:
        self.program(block * _BLOCK_BYTES + offset, data)

    def ioctl(self, request: int, block: int) -> int:
        if request == _COUNT:
            return self.image.seek(0, 2) // _BLOCK_BYTES
        if request == _ERASE:
            self.erase(block * _BLOCK_BYTES)
        return _BLOCK_BYTES if request == _SIZE else 0

    def program(self, address: int, data: bytes) -> None:
        link.ask(b"flash.program", address, 0, data)

    def erase(self, address: int) -> None:
        link.ask(b"flash.erase", address, _BLOCK_BYTES)
