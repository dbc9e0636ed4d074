"""Eats the heap in its setup, until that fails."""

hoard = None


def setup(server, robot):
    global hoard
    while True:
        hoard = (hoard,)
