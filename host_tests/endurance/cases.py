"""Hands a MicroPython program more inputs than its heap could hold at once."""

import tempfile
from pathlib import Path

from support.programs import run_micropython

_READER = """
def cases():
    with open(%r) as file:
        for line in file:
            yield bytes.fromhex(line.strip())
"""


def answers(source, cases, modules=(), heap_kib=256):
    """The line that `source` prints for each of the byte strings that it gets from `cases()`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases")
        path.write_text("".join(f"{case.hex()}\n" for case in cases))
        lines = run_micropython(_READER % str(path) + source, modules, heap_kib, timeout_s=3600).splitlines()
    assert len(lines) == len(cases), lines[-5:]
    return lines
