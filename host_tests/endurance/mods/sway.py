"""Keeps the head moving, without taking up a connection."""

import asyncio


def setup(server, robot):
    async def sway():
        while True:
            for yaw_deg in (-30, 30):
                try:
                    await robot.head.move(yaw_deg, None, 2000)
                except MemoryError:
                    await asyncio.sleep_ms(20)

    server.create_task(sway())
