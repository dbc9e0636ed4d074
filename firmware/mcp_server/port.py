"""What differs between MicroPython and CPython. Nothing else in the library asks which one it is on."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING or sys.implementation.name != "micropython":
    from mcp_server.cpython import const as const
    from mcp_server.cpython import dumps as dumps
    from mcp_server.cpython import print_exception as print_exception
    from mcp_server.cpython import readable as readable
    from mcp_server.cpython import sleep_ms as sleep_ms
    from mcp_server.cpython import stream_of as stream_of
    from mcp_server.cpython import ticks_diff as ticks_diff
    from mcp_server.cpython import ticks_ms as ticks_ms
    from mcp_server.cpython import writable as writable
else:
    from asyncio import core, sleep_ms  # noqa: F401
    from json import dumps  # noqa: F401
    from sys import print_exception  # noqa: F401
    from time import ticks_diff, ticks_ms  # noqa: F401

    from micropython import const  # noqa: F401

    # asyncio's own streams wait this way. They cannot wait without reading, which would
    # make each idle connection hold a buffer.
    def readable(sock):
        yield _enqueue(sock, 0)

    def writable(sock):
        yield _enqueue(sock, 1)

    def _enqueue(sock, direction):
        # If memory runs out inside `register`, the next poll crashes the interpreter; inside asyncio's call
        # of it, the socket is never heard again. So it goes first, just after a block has been freed for it.
        {0: 0}.clear()
        queue = core._io_queue
        queue.poller.register(sock)
        try:
            queue._enqueue(sock, direction)
        except MemoryError:
            queue.poller.unregister(sock)
            raise

    def stream_of(sock):
        return sock
