"""`os` without the PC's environment, shell and files."""

from collections import namedtuple as _namedtuple
from os import (  # noqa: F401
    VfsFat,
    VfsLfs2,
    chdir,
    getcwd,
    ilistdir,
    listdir,
    mkdir,
    mount,
    remove,
    rename,
    rmdir,
    sep,
    stat,
    statvfs,
    umount,
    unlink,
    urandom,
)

from port import sys as _sys

_Uname = _namedtuple("uname", ("sysname", "nodename", "release", "version", "machine"))


def uname() -> "tuple[str, ...]":
    return _Uname("esp32", "esp32", "1.29.0", "v1.29.0 on 2026-08-24", _sys.implementation._machine)


def sync() -> None:
    """littlefs holds nothing back once a file is closed."""
