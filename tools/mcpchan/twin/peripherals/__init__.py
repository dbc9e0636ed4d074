"""The ESP32's own hardware, as MicroPython's port drives it. The link calls these methods by name."""
