"""Replacing a file so that a crash leaves the old content or the new, never a part."""

import os
import shutil
import tempfile
from pathlib import Path

from mcpchan.errors import UserError


def write(path: Path, data: bytes, *, private: bool) -> None:
    """A `private` file is readable by the user alone. Another keeps its mode, and a link stays a link."""
    target = path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".mcpchan-") as scratch:
            draft = Path(scratch, target.name)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if private:
                draft.chmod(0o600)
            elif target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from error
