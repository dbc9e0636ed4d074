"""The twin: the real firmware on MicroPython's unix port, wired to byte-level models of a robot's chips.

    port/         runs under the firmware, in place of the ESP32's built-in modules
    peripherals/  the ESP32's side of each bus: what it accepts, and which pins it reaches
    chips/        what is on the other end of the wires
    wiring.py     which chips each robot has, and on which pins

Nothing here is taken from `boards/` or from the drivers, so that a mistake in those shows.
"""
