"""The twin's time, and its record of what the firmware did."""

import sys
from collections import deque


class Journal:
    def __init__(self) -> None:
        # While a message is handled this is when the firmware sent it, however late the host is.
        self.now_ms = 0.0
        self.violations: list[str] = []
        self.trace: deque[dict[str, object]] = deque(maxlen=10_000)

    def advance(self, to_ms: float) -> None:
        self.now_ms = max(self.now_ms, to_ms)

    def record(self, bus: str, **fields: object) -> None:
        self.trace.append({"ms": round(self.now_ms, 1), "bus": bus, **fields})

    def violation(self, text: str) -> None:
        """Something that would harm or hang a real robot."""
        if text not in self.violations and len(self.violations) < 100:
            self.violations.append(text)
            print(f"twin: VIOLATION: {text}", file=sys.stderr, flush=True)
