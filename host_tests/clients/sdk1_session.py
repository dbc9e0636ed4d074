"""Usage: python sdk1_session.py URL TOKEN. Prints what version 1 of the Python SDK saw."""

import asyncio
import json
import sys

import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client


async def main(url, token):
    async with (
        httpx.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http,
        streamable_http_client(url, http_client=http) as (read, write, _),
        ClientSession(read, write) as session,
    ):
        version = (await session.initialize()).protocolVersion
        first = (await session.list_tools()).tools[0].name
        echo = (await session.call_tool("echo", {"text": "こんにちは 🤖"})).content[0].text
    print(json.dumps({"version": version, "first": first, "echo": echo}))


asyncio.run(main(*sys.argv[1:]))
