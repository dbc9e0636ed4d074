"""The one kind of failure that is shown to the user without a traceback."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator
from pathlib import Path


class UserError(Exception):
    """The message names the cause and the next step."""

    exit_code = 1


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Around the reading of a user's file."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error


def suggestion(word: str, known: Iterable[str]) -> str:
    """The next step after a word that is not known."""
    names = list(known)
    close = difflib.get_close_matches(word.lower(), names, n=1)
    return f"did you mean {close[0]}?" if close else f"there are: {', '.join(names)}"
