"""Runs the checks of `inside.py` in one process for each runtime."""

import json
import re
from pathlib import Path

import pytest

from support.programs import run

SOURCE = Path(__file__).with_name("inside.py").read_text(encoding="utf-8")
CHECKS = re.findall(r"(?m)^def check_(\w+)", SOURCE)
RUNNER = f"""
import json
passed = []
for name in {CHECKS}:
    try:
        globals()["check_" + name]()
        passed.append(name)
    except Exception as failure:
        print(name, repr(failure))
        Server(name).on_error(failure)
print(json.dumps(passed))
"""


@pytest.fixture(scope="session")
def output(runtime):
    return run(runtime, SOURCE + RUNNER)


@pytest.mark.parametrize("check", CHECKS)
def test_api(output, check):
    assert check in json.loads(output.splitlines()[-1]), output
