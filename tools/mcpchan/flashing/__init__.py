"""Putting MicroPython on a chip, and what was there before back."""
