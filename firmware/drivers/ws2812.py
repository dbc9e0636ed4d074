"""A strip of WS2812 or SK6812 LEDs."""

from neopixel import NeoPixel


class Ws2812(NeoPixel):
    def show(self, red: int, green: int, blue: int) -> None:
        self.fill((red, green, blue))
        self.write()
