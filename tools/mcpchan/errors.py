"""The one kind of failure that is shown to the user without a traceback."""


class UserError(Exception):
    """The message names the cause and the next step."""

    exit_code = 1
