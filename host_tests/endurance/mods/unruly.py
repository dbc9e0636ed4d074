"""Does what a mod must not."""

import asyncio
import time

from mcp_server import Param

hoard = None


def spin():
    while True:
        time.sleep_ms(1)  # spares the PC, and never lets the loop turn


def eat():
    global hoard
    while True:
        hoard = (hoard,)


async def nibble():
    while True:
        try:
            eat()
        except MemoryError:
            await asyncio.sleep_ms(20)


def recurse():
    recurse()


def setup(server, robot):
    async def misdeed(what):
        if what == "nibble":
            await nibble()
        elif what == "wait":
            await asyncio.Event().wait()
        elif what == "raise":
            raise ValueError("on purpose")
        else:
            globals()[what]()

    async def later(what):
        await asyncio.sleep_ms(200)
        await misdeed(what)

    @server.tool("Misbehaves", Param("what", "string"), Param("in_task", "boolean", default=False))
    def misbehave(what, in_task):
        if in_task:
            server.create_task(later(what))
            return "Soon"
        return misdeed(what)
