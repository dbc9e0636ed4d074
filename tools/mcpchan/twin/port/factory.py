"""Runs once, before the first boot: formats the flash and copies a folder to it."""

import os

import vfs
from port.flash import Flash


class _OwnFlash(Flash):
    """No host is listening yet."""

    def program(self, address: int, data: bytes) -> None:
        self.image.seek(address)
        self.image.write(data)

    def erase(self, address: int) -> None:
        self.program(address, b"\xff" * 4096)


def install(image: str, folder: str) -> None:
    flash = _OwnFlash(image)
    vfs.VfsLfs2.mkfs(flash)
    _copy(folder, vfs.VfsLfs2(flash), "")


def _copy(folder: str, filesystem: vfs.VfsLfs2, path: str) -> None:
    for entry in os.ilistdir(folder + path):
        inside = path + "/" + entry[0]
        if entry[1] == 0x4000:
            filesystem.mkdir(inside)
            _copy(folder, filesystem, inside)
        else:
            with open(folder + inside, "rb") as source, filesystem.open(inside, "wb") as copy:
                copy.write(source.read())
