"""Ends the event loop soon after each start."""

import asyncio


def setup(server, robot):
    async def crash():
        await asyncio.sleep_ms(300)
        raise SystemExit("on purpose")

    server.create_task(crash())
