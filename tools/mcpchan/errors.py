"""The one kind of failure that is shown to the user without a traceback."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """The message names the cause and the next step."""

    exit_code = 1


def suggestion(word: str, known: Iterable[str]) -> str:
    """The next step after a word that is not known."""
    names = list(known)
    close = difflib.get_close_matches(word.lower(), names, n=1)
    return f"did you mean {close[0]}?" if close else f"there are: {', '.join(names)}"
