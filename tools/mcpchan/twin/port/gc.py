"""`gc`, with the stand-ins' own share of the heap left out of the count."""

import gc as _unix
from gc import collect, disable, enable, isenabled, mem_free, threshold  # noqa: F401

_port_bytes = 0


def mem_alloc() -> int:
    return _unix.mem_alloc() - _port_bytes
