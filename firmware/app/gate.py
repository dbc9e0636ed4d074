"""Without PSRAM, a request that finds the heap taken by other calls waits until they have ended."""

from asyncio import CancelledError
from time import ticks_diff, ticks_ms

from micropython import const

from app.room import has_room

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.connection import Connection
    from mcp_server.listener import Listener

_NEWCOMER_BYTES = const(7000)  # a connection and its request, and the gaps too small to use
_CALL_BYTES = const(12_000)
_HEAVY_BYTES = const(20_000)
_LONG_BYTES = const(6000)  # more, for a scene of many steps
_MARGIN_BYTES = const(2000)  # of the needs above, which a request goes without if waiting does not help
_LONG_BODY_BYTES = const(600)
_OVERTAKEN = const(409)
_MOST_DELAYS = const(50)  # of 10 ms each, for a newcomer, who may be bringing a stop
_NOTICE_MS = const(400)  # the robot may be drawing a notice, which is no request but takes as much
_SHORT_WAIT_MS = const(2000)
_PATIENT_MS = const(10_000)
_LONGEST_WAIT_MS = const(20_000)


class Gate:
    def __init__(self, stage: "Any") -> None:
        self.stage = stage
        self.held: "list[Connection]" = []
        self.pouring = None  # the request line of the last long reply, which a shortage would cut off
        self.poured_ms = ticks_ms()
        self.delays = 0

    def is_full(self, listener: "Listener") -> bool:
        need = _CALL_BYTES if self._is_pouring(listener) else _NEWCOMER_BYTES
        self.delays = 0 if self.delays == _MOST_DELAYS or has_room(need) else self.delays + 1
        return self.delays > 0

    def admits(self, request: "Connection") -> bool:
        """Words in the body are hints: a wrong one changes how long it waits, and little else."""
        body = request.unread
        whole = not request.headers  # those of an everyday request are dropped once its body is here
        if b'"stop"' in body or b'"notifications/' in body or (whole and b'"method"' not in body):
            return True  # these end the calls that it would wait for
        held = self.held = [other for other in self.held if other in request.listener.connections]
        waited_ms = ticks_diff(ticks_ms(), request.since_ms)
        stopped_ms = self.stage.stopped_ms
        overtaken = stopped_ms and 0 <= ticks_diff(stopped_ms, request.since_ms) <= waited_ms
        if request not in held:
            held.append(request)
            request.watched = whole and request.version == b"2026-07-28"  # where hanging up cancels
        elif overtaken and b"tools/call" in body and b'"get_' not in body:
            request.dropped = _OVERTAKEN  # what was asked for before a stop must not happen after it
            raise CancelledError
        if self._is_pouring(request.listener) and ticks_diff(ticks_ms(), self.poured_ms) < _SHORT_WAIT_MS:
            return False  # it may not have taken its memory yet
        pours = b"/list" in body or b"screenshot" in body
        # A long body takes the code that reads it too, unless another has loaded that.
        long = not whole and request.head_bytes + len(body) >= request.listener.small_body
        need = _HEAVY_BYTES if long and not request.listener.large_body else _CALL_BYTES
        if pours or b"perform" in body or b"say_message" in body or b"ask_user" in body:
            need = _HEAVY_BYTES + (_LONG_BYTES if len(body) > _LONG_BODY_BYTES else 0)
        if not (has_room(need) or self._goes_anyway(request, need - _MARGIN_BYTES, waited_ms, pours)):
            return False
        held.remove(request)
        request.watched = False
        if pours:
            self.pouring, self.poured_ms = request.line, ticks_ms()
        request.since_ms = ticks_ms()  # this wait was not the client's fault
        return True

    def _is_pouring(self, listener: "Listener") -> bool:
        for other in listener.connections:
            if other.line is self.pouring:
                return True
        return False

    def _goes_anyway(self, request: "Connection", least: int, waited_ms: int, pours: bool) -> bool:
        """Raises MemoryError for a request that has waited long enough, or has to make way."""
        listener, held = request.listener, self.held
        streams = len(request.server.subscriptions)
        running = -len(held) - streams
        for other in listener.connections:
            running += bool(other.line)
        alone = running <= 0
        if alone or waited_ms > _PATIENT_MS:
            if has_room(least):
                return True
            if waited_ms < _NOTICE_MS or listener.evict():
                return False
            # If all are held, one goes without room, and its end makes some for the others. But a long
            # reply would be cut off, so that waits while other connections may yet close.
            hopeless = waited_ms > _SHORT_WAIT_MS or len(listener.connections) == 1 + streams
            if alone and (not pours or (len(held) == 1 and hopeless)):
                return True
        # Those that wait take memory and connections too.
        in_the_way = (alone or listener.crowded) and request is held[-1]
        if waited_ms > (_SHORT_WAIT_MS if in_the_way else _LONGEST_WAIT_MS):
            raise MemoryError
        return False
