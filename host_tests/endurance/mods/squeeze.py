"""Takes all of the heap but so many bytes, until the connection that asked for that is closed."""

import asyncio
import gc

from mcp_server import Param
from ondemand import drop_idle

BLOCK = 32
CHAINS = 32  # many, so that a stale pointer to one keeps little alive


def fill(held, free_bytes):
    drop_idle()
    gc.collect()
    length = gc.mem_free() // BLOCK // (CHAINS - 1) + 1
    count = 0
    try:
        while True:
            at = min(count // length, CHAINS - 1)
            held[at] = (held[at],)  # one block, so that every hole is filled
            count += 1
    except MemoryError:
        pass
    for _ in range(min(count, free_bytes // BLOCK)):
        count -= 1
        at = min(count // length, CHAINS - 1)
        held[at] = held[at][0]


async def hold(sock, free_bytes):
    held = [None] * CHAINS
    fill(held, free_bytes)
    while sock.fileno() >= 0:
        await asyncio.sleep_ms(10)
    for at in range(CHAINS):
        held[at] = None


def setup(server, robot):
    @server.tool("Takes the heap", Param("free_bytes", "integer"), context=True)
    def squeeze(call, free_bytes):
        server.create_task(hold(call.peer.sock, free_bytes))
        return "Taken"
