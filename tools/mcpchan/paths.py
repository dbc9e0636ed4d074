"""Where the firmware sources, the user's secrets and the downloads live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries firmware and boards inside the package; a checkout has them at its top.
_ROOT = _PACKAGE if (_PACKAGE / "firmware").is_dir() else _PACKAGE.parents[1]

FIRMWARE = _ROOT / "firmware"
BOARDS = _ROOT / "boards"


def config_dir() -> Path:
    """Known robots, their secrets and flash backups: readable by the user alone."""
    folder = Path(os.environ.get("MCPCHAN_HOME") or platformdirs.user_config_dir("mcpchan"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def cache_dir() -> Path:
    """What can be downloaded or compiled again."""
    folder = Path(os.environ.get("MCPCHAN_CACHE") or platformdirs.user_cache_dir("mcpchan"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder
