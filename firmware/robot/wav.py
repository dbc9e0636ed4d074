"""Reads a WAV stream as blocks of 16-bit mono samples. A ValueError reads on from the sender's name."""

from array import array
from struct import unpack

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable

_PCM = const(1)
_EXTENSIBLE = const(0xFFFE)
_BLOCK_SAMPLES = const(512)
_LONGEST_HEAD_BYTES = const(16_384)
_ENDLESS = const(0x3FFFFFFF)
_ONE = const(4096)  # positions between samples are kept in these parts of one, to stay within small ints


class Wav:
    def __init__(self, source: "Callable[[int], Awaitable[bytes]]") -> None:
        """`source(count)` returns fewer bytes only at the end."""
        self.source = source
        self.rate_hz = 0
        self.channels = 0
        self.left = 0
        self.position = 0
        self.last = 0

    async def read_head(self) -> None:
        riff = await self.source(12)
        if riff[:4] != b"RIFF" or riff[8:] != b"WAVE":
            raise ValueError("sent something other than WAV audio: check speech.api and speech.url")
        allowed = _LONGEST_HEAD_BYTES
        while True:
            name, size = unpack("<4sI", await self._exactly(8))
            if name == b"data" and self.rate_hz:
                # A server that streams does not know the size yet, and writes 0 or a huge one.
                self.left = min(size or _ENDLESS, _ENDLESS)
                return
            size += size & 1
            allowed -= 8 + size
            if allowed < 0:
                raise ValueError("sent WAV audio with a damaged header")
            if name == b"fmt " and size >= 16:
                self._take_format(await self._exactly(16))
                size -= 16
            while size:
                size -= len(await self._exactly(min(size, 256)))

    async def read(self, rate_hz: int) -> "array[int] | None":
        """The next block, at `rate_hz`. None at the end."""
        frame_bytes = 2 * self.channels
        frames = _BLOCK_SAMPLES * min(self.rate_hz, rate_hz) // rate_hz
        data = await self.source(min(frames * frame_bytes, self.left))
        self.left -= len(data)
        if len(data) % frame_bytes:
            data = data[: -(len(data) % frame_bytes)]
        samples = array("h", data)
        if samples and (self.channels > 1 or rate_hz != self.rate_hz):
            samples = self._converted(samples, (self.rate_hz * _ONE + rate_hz // 2) // rate_hz)
        return samples or None

    async def _exactly(self, count: int) -> bytes:
        data = await self.source(count)
        if len(data) < count:
            raise ValueError("sent WAV audio that ends within its header")
        return data

    def _take_format(self, fields: bytes) -> None:
        coding, self.channels, self.rate_hz, _, _, bits = unpack("<HHIIHH", fields)
        pcm = coding in (_PCM, _EXTENSIBLE) and bits == 16
        if not (pcm and self.channels in (1, 2) and 8000 <= self.rate_hz <= 48_000):
            raise ValueError(
                f"sent {bits}-bit audio in {self.channels} channels at {self.rate_hz} Hz: "
                "the robot plays 16-bit PCM, mono or stereo, at 8 to 48 kHz"
            )

    def _converted(self, samples: "array[int]", step: int) -> "array[int]":
        """The first channel, read off straight lines between its samples. Blocks join without a seam."""
        channels, position, last = self.channels, self.position, self.last
        end = len(samples) // channels * _ONE
        result = array("h", bytes(2 * max(0, (end - position + step - 1) // step)))
        for at in range(len(result)):
            index = position // _ONE * channels
            before = samples[index - channels] if index else last
            result[at] = before + (samples[index] - before) * (position % _ONE) // _ONE
            position += step
        self.position, self.last = position - end, samples[-channels]
        return result
