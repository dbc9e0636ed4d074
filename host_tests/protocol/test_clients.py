"""The features as the official Python SDK sees them, and what VS Code does, replayed."""

import asyncio
import re
import uuid

import httpx2
import jsonschema
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from protocol.kit import TOKEN, hold
from support.wire import Wire


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_official_sdk_uses_every_feature(url, mode):
    progress = []

    async def on_progress(done, total, message):
        progress.append(done)

    async def on_question(context, params):
        return mcp.types.ElicitResult(action="accept", content={"age": len(params.message)})

    async def session(client):
        assert (await client.list_tools()).tools[0].name == "echo"
        assert (await client.call_tool("echo", {"text": "あ😀"})).content[0].text == "あ😀"
        assert (await client.call_tool("echo", {})).is_error
        measured = await client.call_tool("measure", {"result": {"size": [1]}})
        assert measured.structured_content == {"size": [1], "note": None}
        blocks = (await client.call_tool("give", {"key": "blocks"})).content
        assert [block.type for block in blocks] == ["text", "image", "audio", "resource"]
        await client.call_tool("work", {}, progress_callback=on_progress)
        asked = await client.call_tool("ask", {"whom": ["person"]})
        assert asked.structured_content["person"]["content"] == {"age": len("Your age?")}
        assert (await client.read_resource("note:///motto")).contents[0].text == "七転び八起き"
        assert (await client.get_prompt("chat", {"topic": "tea"})).messages[1].role == "assistant"

    async def run():
        async with httpx2.AsyncClient(trust_env=False) as http:
            transport = streamable_http_client(url, http_client=http)
            async with mcp.Client(transport, mode=mode, elicitation_callback=on_question) as client:
                await session(client)

    asyncio.run(run())
    assert progress == [0, 1, 2]


def test_vs_code_connects_lists_calls_in_parallel_cancels_and_leaves(locked_url):
    """It sends no version header, and takes any status from 300 up for a broken connection."""
    capabilities = {
        "roots": {"listChanged": True},
        "sampling": {},
        "elicitation": {"form": {}, "url": {}},
        "tasks": {"list": {}, "cancel": {}},
        "extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}},
    }

    def call(name, **arguments):
        meta = {"progressToken": str(uuid.uuid4()), "vscode.conversationId": "c", "vscode.requestId": "r"}
        return "tools/call", {"name": name, "arguments": arguments, "_meta": meta}

    with (
        Wire(locked_url, TOKEN, capabilities=capabilities) as main,
        Wire(locked_url) as stream,
        Wire(locked_url) as second,
    ):
        main.headers |= {"Accept": "text/event-stream, application/json", "Content-Type": "application/json"}
        assert "logging" in main.initialize().result["capabilities"]
        stream.headers = second.headers = main.headers
        assert stream.open_stream().status == 200
        assert main.notify("notifications/initialized").status == 202
        assert main.rpc("logging/setLevel", {"level": "info"}).result == {}

        second.start("prompts/list")
        listed = main.rpc("tools/list").result
        assert second.read().status == 200 and "nextCursor" not in listed
        for tool in listed["tools"]:
            assert re.fullmatch("[a-z0-9_-]+", tool["name"]) and tool["description"]
            jsonschema.Draft7Validator.check_schema(tool["inputSchema"])

        # Without a version header it must still get all that its revision has.
        assert main.rpc(*call("measure", result={"size": []})).result["structuredContent"]
        assert main.rpc(*call("give", key="newer blocks")).result["content"][1]["type"] == "resource_link"
        assert [main.rpc(*request).status for request in (call("nothing"), ("tasks/list",))] == [200, 200]

        head = second.start(*call("ask", whom=["roots"])).read_head()
        main.http({"jsonrpc": "2.0", "id": second.read_event()["id"], "result": {"roots": []}})
        assert second.read_rest(head).result["structuredContent"] == {"roots": {"roots": []}}

        hold(second, main, "vscode", ident=99)
        main.notify("notifications/cancelled", {"requestId": 99})
        assert second.read().status == 200

        main.rpc(*call("touch", uri="tools"))
        assert stream.read_event()["method"] == "notifications/tools/list_changed"
        assert main.http(method="DELETE").status == 200 and stream.read_event() is None
