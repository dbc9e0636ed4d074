"""A robot on a USB cable that runs MicroPython."""
