import functools
import socket
from pathlib import Path

import pytest

from support.deploying import Owner
from support.programs import serve


@pytest.fixture(autouse=True)
def owner(tmp_path, monkeypatch):
    """A test shares its known robots with the commands that it runs, and never sees the real user's."""
    for name in ("MCPCHAN_ROBOT", "MCPCHAN_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    owner = Owner(tmp_path)
    monkeypatch.setenv("MCPCHAN_HOME", str(owner.home))
    return owner


@pytest.fixture(scope="session")
def token():
    return "the-workshop-token"


@pytest.fixture(scope="session")
def start_workshop(token):
    return functools.partial(serve, Path(__file__).with_name("workshop.py"), token=token)


@pytest.fixture(scope="module")
def workshop(start_workshop):
    """The URL of workshop.py, running on MicroPython."""
    with start_workshop() as url:
        yield url


@pytest.fixture
def nobody():
    """The URL of a port that is ours, and where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/mcp"
