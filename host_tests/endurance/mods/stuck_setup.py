"""Never returns from its setup."""

import time


def setup(server, robot):
    while True:
        time.sleep_ms(1)
