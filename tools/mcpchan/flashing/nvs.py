"""The official kit's servo calibration, from the NVS partition in a dump of its flash."""

import struct
import zlib
from collections.abc import Iterator

_PARTITION = slice(0x9000, 0xD000)
_PAGE_BYTES = 4096
_ENTRY_BYTES = 32
_ENTRIES = 126
_PAGES_IN_USE = {0xFFFFFFFE, 0xFFFFFFFC, 0xFFFFFFF8}  # active, full, being freed
_LIVE = 2
_U8, _I32 = 0x01, 0x14

_KEYS = {b"zero_pos_1": "yaw", b"zero_pos_2": "pitch"}
# The factory firmware stores one of these pairs by itself when it finds none.
_DEFAULTS = ({"yaw": 460, "pitch": 620}, {"yaw": 450, "pitch": 125})


def calibration(flash: bytes) -> dict[str, int] | None:
    entries = list(_entries(flash[_PARTITION]))
    namespaces = {
        value & 0xFF for space, kind, key, value in entries if (space, kind, key) == (0, _U8, b"servo")
    }
    zeros = {
        _KEYS[key]: value
        for space, kind, key, value in entries
        if space in namespaces and kind == _I32 and key in _KEYS
    }
    usable = len(zeros) == 2 and all(0 <= raw <= 1000 for raw in zeros.values()) and zeros not in _DEFAULTS
    return zeros if usable else None


def _entries(partition: bytes) -> Iterator[tuple[int, int, bytes, int]]:
    """Namespace, type, key and value of the live entries, oldest first."""
    starts = range(0, len(partition) - _PAGE_BYTES + 1, _PAGE_BYTES)
    pages = [partition[start : start + _PAGE_BYTES] for start in starts]
    for page in sorted(filter(_in_use, pages), key=lambda page: struct.unpack_from("<I", page, 4)):
        index = 0
        while index < _ENTRIES:
            entry = page[64 + index * _ENTRY_BYTES :][:_ENTRY_BYTES]
            space, kind, span, checksum, key, value = struct.unpack("<BBBxI16si4x", entry)
            state = page[32 + index // 4] >> 2 * (index % 4) & 3
            if state == _LIVE and checksum == _crc(entry[:4] + entry[8:]):
                yield space, kind, key.partition(b"\0")[0], value
                index += max(span, 1)  # the rows of a string or blob are marked live too
            else:
                index += 1


def _in_use(page: bytes) -> bool:
    state, checksum = struct.unpack_from("<I24xI", page)
    return state in _PAGES_IN_USE and checksum == _crc(page[4:28])


def _crc(data: bytes) -> int:
    return zlib.crc32(data, 0xFFFFFFFF)
