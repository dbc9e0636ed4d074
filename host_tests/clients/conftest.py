import pytest


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test here reads or writes the real user's robots."""
    monkeypatch.setenv("MCPCHAN_HOME", str(tmp_path / "mcpchan-home"))
    for name in ("MCPCHAN_ROBOT", "MCPCHAN_TOKEN"):
        monkeypatch.delenv(name, raising=False)
