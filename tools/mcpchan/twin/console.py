"""The robot's console: start-up files, Ctrl-C, and the friendly and raw REPLs that mpremote drives.

The REPL is played here and the interpreter only runs its jobs. The unix port's own REPL would end
the process at a soft reset, and nobody outside could tell when Ctrl-C should be a signal.
"""

import asyncio
import contextlib
import os
import re
import select
import sys
from collections.abc import Callable
from typing import Protocol

from mcpchan.twin.link import LATER, read_waiting

_CTRL_A, _CTRL_B, _CTRL_C, _CTRL_D, _CTRL_E = range(1, 6)
_RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n"
_PASTE_WINDOW = 128
_PATIENCE_S = 1.0

Job = tuple[str, str | None, str]  # a file name, its source if it is not on the flash, and compile()'s mode


class Processor(Protocol):
    def run_job(self, job: Job) -> None: ...
    def soft_reset(self) -> None: ...
    def force_interrupt(self) -> None: ...


class Console:
    def __init__(self, processor: Processor, machine: str, port: int) -> None:
        self._processor, self._port = processor, port
        self._banner = f"MicroPython v1.29.0 on 2026-08-24; {machine}\r\n".encode()
        self.stdin, self._to_stdin = os.pipe()
        self._from_stdout, self.stdout = os.pipe()
        self.notices, self._to_notices = os.pipe()
        for fd in self._to_stdin, self._from_stdout, self.notices, self._to_notices:
            os.set_blocking(fd, False)
        self.serial: Callable[[bytes], object] | None = None
        self._raw = self._pasting = False
        self._line = bytearray()
        self._unread = bytearray()
        self._start_up: list[str] = []
        self._running = self._fresh = self._interruptible = True
        self._impatience: asyncio.TimerHandle | None = None
        asyncio.get_running_loop().add_reader(self._from_stdout, self.flush)

    def close(self) -> None:
        self.flush()
        self._forget_interrupt()
        asyncio.get_running_loop().remove_reader(self._from_stdout)
        for fd in self.stdin, self._to_stdin, self._from_stdout, self.stdout, self.notices, self._to_notices:
            os.close(fd)

    def restart(self, soft: bool) -> None:
        self.flush()
        self._forget_interrupt()
        if soft:
            self._send(b"MPY: soft reboot\r\n")
        else:
            self._raw = False
            self._reclaim_input()
            self._unread.clear()
        self._start_up = ["boot.py"] if self._raw else ["boot.py", "main.py"]
        self._running = self._fresh = self._interruptible = True
        self._pasting = False
        self._line.clear()
        self.receive(b"")

    def notify(self, notice: bytes) -> None:
        """See `take_notices` in port/scheduler.py."""
        with contextlib.suppress(BlockingIOError):
            os.write(self._to_notices, notice)

    def flush(self) -> None:
        self._print(read_waiting(self._from_stdout))

    def receive(self, data: bytes) -> None:
        self._unread += data
        while self._unread and not self._running:
            self._key(self._unread.pop(0))
        if self._unread:
            data, self._unread = bytes(self._unread), bytearray()
            if self._interruptible and _CTRL_C in data:
                data = data.rpartition(b"\x03")[2]
                self._interrupt()
            with contextlib.suppress(BlockingIOError):  # a real receive buffer overflows too
                os.write(self._to_stdin, data)

    # What the interpreter calls.

    def next_job(self, traceback: str) -> object:
        if not self._running:  # a forced Ctrl-C came just too late
            return LATER
        self.flush()
        complaint = re.sub(r'(?m)^  File "port/.*\n', "", traceback).encode()
        if self._raw and not self._fresh:
            self._send(b"\x04" + complaint.replace(b"\n", b"\r\n") + b"\x04")
        else:
            self._print(complaint)
        if self._start_up and not complaint:
            return self._start_up.pop(0), None, "exec"
        self._start_up.clear()
        self._forget_interrupt()
        self._running, self._interruptible = False, True
        self._prompt(banner=self._fresh)
        self._fresh = False
        self._reclaim_input()
        self.receive(b"")
        return LATER

    def soft_reset(self) -> object:
        self.flush()
        if self._raw and not self._fresh:
            self._send(b"\x04\x04")
        self._processor.soft_reset()
        return LATER

    def write(self, unit: int, value: int, data: bytes) -> int:
        self.flush()
        self._send(data)
        return len(data)

    def kbd_intr(self, character: int) -> None:
        self._interruptible = character == _CTRL_C

    def interrupted(self, unit: int, value: int, data: bytes) -> None:
        self._forget_interrupt()

    # The REPLs.

    def _key(self, key: int) -> None:
        if self._raw and self._pasting:
            self._raw_paste_key(key)
        elif key == _CTRL_A and self._raw and self._line == b"\x05A":
            self._line.clear()
            self._pasting = True
            self._send(b"R\x01" + _PASTE_WINDOW.to_bytes(2, "little") + b"\x01")
        elif key in (_CTRL_A, _CTRL_B):
            if not (self._raw and key == _CTRL_A):
                self._send(b"\r\n")
            self._raw, self._pasting = key == _CTRL_A, False
            self._prompt(banner=True)
        elif key == _CTRL_D and not (self._line or self._pasting):
            self._send(b"OK\r\n" if self._raw else b"\r\n")
            self._processor.soft_reset()
        elif not self._raw:
            self._friendly_key(key)
        elif key == _CTRL_C:
            self._line.clear()
        elif key == _CTRL_D:
            self._send(b"OK")
            self._run("exec")
        else:
            self._line.append(key)

    def _raw_paste_key(self, key: int) -> None:
        if key in (_CTRL_C, _CTRL_D):
            self._send(b"\x04")
            if key == _CTRL_C:
                self._line[:] = b"raise KeyboardInterrupt"
            self._run("exec")
        else:
            self._line.append(key)
            if len(self._line) % _PASTE_WINDOW == 0:
                self._send(b"\x01")

    def _friendly_key(self, key: int) -> None:
        if key == _CTRL_C:
            self._pasting = False
            self._send(b"\r\n")
            self._prompt(banner=False)
        elif key == _CTRL_E and not self._line:
            self._pasting = True
            self._send(b"\r\npaste mode; Ctrl-C to cancel, Ctrl-D to finish\r\n=== ")
        elif key == _CTRL_D and self._pasting:
            self._send(b"\r\n")
            self._run("exec")
        elif key == ord("\r"):
            in_block = re.match(rb".*:\s*(\n|$)", self._line) and not self._line.endswith(b"\n")
            self._line += b"\n"
            if self._pasting or in_block:
                self._send(b"\r\n=== " if self._pasting else b"\r\n... ")
            elif self._line.strip():
                self._send(b"\r\n")
                self._run("single")
            else:
                self._send(b"\r\n")
                self._prompt(banner=False)
        elif key in b"\b\x7f":
            if self._line and not self._line.endswith(b"\n"):
                self._line.pop()
                self._send(b"\b \b")
        elif key >= ord(" ") or (self._pasting and key in b"\t\n"):
            self._line.append(key)
            self._send(bytes([key]))

    def _prompt(self, banner: bool) -> None:
        self._line.clear()
        if banner:
            self._send(_RAW_BANNER if self._raw else self._banner)
        self._send(b">" if self._raw else b">>> ")

    def _run(self, mode: str) -> None:
        self._running, self._pasting = True, False
        self._processor.run_job(("<stdin>", self._line.decode(errors="replace"), mode))
        self._line.clear()

    # Ctrl-C is offered where the firmware waits. A signal can land anywhere, so it is the last resort.

    def _interrupt(self) -> None:
        if not self._impatience:
            self.notify(b"\x03")
            self._impatience = asyncio.get_running_loop().call_later(_PATIENCE_S, self._insist)

    def _insist(self) -> None:
        self._impatience = None
        if _CTRL_C in read_waiting(self.notices):
            self._processor.force_interrupt()

    def _forget_interrupt(self) -> None:
        if self._impatience:
            self._impatience.cancel()
            self._impatience = None
            read_waiting(self.notices)

    def _reclaim_input(self) -> None:
        if select.select([self.stdin], [], [], 0)[0]:
            self._unread[:0] = os.read(self.stdin, 1 << 16)

    def _print(self, output: bytes) -> None:
        if not self._raw:  # a deploy reads the robot's URL here, and the PC reaches port 8080 at another
            output = output.replace(b"//127.0.0.1:8080/", b"//127.0.0.1:%d/" % self._port)
        self._send(output.replace(b"\n", b"\r\n"))
        if output and not self._raw:  # what a tool reads through the raw REPL may be secret
            with contextlib.suppress(BrokenPipeError):
                sys.stdout.buffer.write(output)
                sys.stdout.buffer.flush()

    def _send(self, data: bytes) -> None:
        if self.serial and data:
            self.serial(data)
