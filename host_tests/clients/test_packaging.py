"""The wheel is unpacked ahead of the checkout on the path, and runs on this environment's dependencies."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support.deploying import WIFI
from support.manual import CHECKOUT
from support.twin import Twin


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = folder.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return folder / "site"


def files_in(folder):
    found = {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}
    return {path for path in found if not any(part.startswith((".", "__pycache__")) for part in path.parts)}


@pytest.mark.parametrize(
    ("source", "packed"),
    [("firmware", "mcpchan/firmware"), ("boards", "mcpchan/boards"), ("tools/mcpchan", "mcpchan")],
)
def test_the_wheel_holds_every_file(installed, source, packed):
    assert files_in(CHECKOUT / source) - files_in(installed / packed) == set()


def test_the_wheel_simulates_and_deploys_outside_the_checkout(installed, owner, monkeypatch):
    monkeypatch.chdir(owner.folder)
    monkeypatch.setenv("PYTHONPATH", str(installed))
    owner.environment["PYTHONPATH"] = os.environ["PYTHONPATH"]
    where = [sys.executable, "-c", "from mcpchan import paths; print(paths.FIRMWARE)"]
    assert Path(subprocess.check_output(where, text=True).strip()).is_relative_to(installed.resolve())

    with Twin(blank=True, serial=True) as twin:
        printed = owner.does("deploy", "--port", twin.serial_url, typed="stackchan-kat\ny\n", **WIFI)
        assert "did you mean stackchan-kit?" in printed
        owner.does("call", "set_leds", "color=#ff0000", "--robot", twin.url)
        assert "#ff0000" in twin.state()["leds"]
