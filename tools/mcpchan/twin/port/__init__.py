"""What the ESP32 port has and the unix port lacks. This package runs on MicroPython, under the firmware.

A module here stands in for the built-in module of its name. It is thin: what is allowed and what
happens is decided in `mcpchan.twin.peripherals`. Transfers allocate nothing, so that the garbage
measured in the twin is the firmware's own.
"""
