"""How long the endurance tests run: briefly under `make test`, at length under `make soak`."""

import os

LONG = os.environ.get("MCPCHAN_SOAK") == "1"


def times(quick, long):
    return long if LONG else quick
