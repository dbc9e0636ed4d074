"""Without PSRAM, a request that finds the heap taken by other calls waits until they have ended."""

from asyncio import CancelledError
from time import ticks_diff, ticks_ms

from micropython import const

from ondemand import has_room

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.connection import Connection
    from mcp_server.listener import Listener

_NEWCOMER_BYTES = const(7000)  # a connection and its request, and the gaps too small to use
_CALL_BYTES = const(12_000)
_HEAVY_BYTES = const(20_000)
_HEAVY = const(b"/list screenshot perform say_message ask_user")
_LONG_BYTES = const(6000)  # more, for a scene of many steps
_LONG_BODY_BYTES = const(600)
_FIRST_READ_BYTES = const(1024)
_MARGIN_BYTES = const(3000)  # of the needs above, which a request that has waited long goes without
_OVERTAKEN = const(409)
_PATIENT_MS = const(10_000)
_LONGEST_WAIT_MS = const(20_000)
_CROWDED_WAIT_MS = const(2000)


class Gate:
    def __init__(self, stage: "Any") -> None:
        self.stage = stage
        self.held: "list[Connection]" = []

    def is_full(self, listener: "Listener") -> bool:
        return bool(listener.connections) and not has_room(_NEWCOMER_BYTES)

    def admits(self, request: "Connection") -> bool:
        """Words in the body are hints: a wrong one changes how long it waits, and little else."""
        listener, body = request.listener, request.unread
        whole = not request.headers  # those of an everyday request are dropped once its body is here
        if b'"stop"' in body or b'"notifications/' in body or (whole and b'"method"' not in body):
            return True  # these end the calls that it would wait for
        held = self.held = [other for other in self.held if other in listener.connections]
        waited_ms = ticks_diff(ticks_ms(), request.since_ms)
        stopped_ms = self.stage.stopped_ms
        overtaken = stopped_ms and 0 <= ticks_diff(stopped_ms, request.since_ms) <= waited_ms
        if request not in held:
            held.append(request)
        elif overtaken and b"tools/call" in body and b'"get_' not in body:
            request.dropped = _OVERTAKEN  # what was asked for before a stop must not happen after it
            raise CancelledError
        # A long body takes the code that reads it too, unless another has loaded that.
        long = not whole and request.head_bytes + len(body) >= _FIRST_READ_BYTES
        need = _HEAVY_BYTES if long and not listener.large_body else _CALL_BYTES
        for word in _HEAVY.split():
            if word in body:
                need = _HEAVY_BYTES + (_LONG_BYTES if len(body) > _LONG_BODY_BYTES else 0)
        if not has_room(need):
            running = -len(held) - len(request.server.subscriptions)
            for other in listener.connections:
                running += bool(other.line)
            impatient = running <= 0 or waited_ms > _PATIENT_MS
            if impatient and listener.evict():
                return False
            # If all are held, the first goes without room, and its end makes some for the others.
            if (running > 0 or request is not held[0]) and not (impatient and has_room(need - _MARGIN_BYTES)):
                # A newcomer who finds no connection free may be bringing a stop.
                makes_way = listener.crowded and request is held[-1] and waited_ms > _CROWDED_WAIT_MS
                if makes_way or waited_ms > _LONGEST_WAIT_MS:
                    raise MemoryError
                return False
        held.remove(request)
        request.since_ms = ticks_ms()  # this wait was not the client's fault
        return True
