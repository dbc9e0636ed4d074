"""Other people's clients connect, list and call, with a token, against the library on MicroPython."""

import asyncio
import json
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import httpx2
import mcp
import pytest
from filelock import FileLock
from mcp.client.streamable_http import streamable_http_client

from mcpchan.paths import cache_dir
from support import node
from support.twin import KIT_AT_REST, Twin

HERE = Path(__file__).parent
TEXT = "こんにちは 🤖"

pytestmark = pytest.mark.timeout(600)  # the first run downloads the clients


@pytest.fixture(scope="module")
def twin(token):
    with Twin(token=token, faults=KIT_AT_REST) as twin:
        yield twin


def output_of(command, home, **options):
    environment = node.environment() | {"HOME": str(home), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    done = subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", timeout=100, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def with_sdk_2(url, token, session, **options):
    async def run():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http,
            mcp.Client(streamable_http_client(url, http_client=http), **options) as client,
        ):
            return await session(client)

    return asyncio.run(run())


def inspect(url, token, home, *arguments):
    options = ["--transport", "http", "--header", f"Authorization: Bearer {token}", "--stored-auth-only"]
    return output_of(node.command("mcp-inspector", "--cli", url, *options, *arguments), home)


def sdk_1_python():
    """It cannot share an environment with version 2."""
    pins = HERE / "sdk1-requirements.txt"
    folder = cache_dir() / f"sdk1-{zlib.crc32(pins.read_bytes() + sys.base_prefix.encode()):08x}"
    with FileLock(f"{folder}.lock"):
        if not (folder / ".complete").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", "-r", pins], check=True)
            (folder / ".complete").touch()
    return folder / "bin/python"


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_python_sdk_2(workshop, token, mode, version):
    async def session(client):
        assert client.protocol_version == version
        assert (await client.list_tools()).tools[0].name == "echo"
        assert (await client.call_tool("echo", {"text": TEXT})).content[0].text == TEXT
        assert (await client.call_tool("total", {"numbers": [1, 2]})).structured_content["total"] == 3
        assert (await client.call_tool("jam")).is_error

    with_sdk_2(workshop, token, session, mode=mode)


def test_python_sdk_1(workshop, token, tmp_path):
    seen = output_of([sdk_1_python(), HERE / "sdk1_session.py", workshop, token], tmp_path)
    assert seen == {"version": "2025-11-25", "first": "echo", "echo": TEXT}


@pytest.mark.parametrize(
    ("kind", "version"), [("sdk1", "2025-11-25"), ("legacy", "2025-11-25"), ("auto", "2026-07-28")]
)
def test_typescript_clients_also_see_a_tool_that_is_added_while_connected(
    workshop, token, tmp_path, kind, version
):
    (tmp_path / "node_modules").symlink_to(node.packages() / "node_modules")
    shutil.copy(node.SOURCE / "session.mjs", tmp_path)
    seen = output_of(["node", tmp_path / "session.mjs", kind, workshop, token, f"new_{kind}"], tmp_path)
    assert seen == {"version": version, "first": "echo", "echo": TEXT, "added": [f"new_{kind}"], "errors": []}


@pytest.mark.parametrize("era", ["legacy", "auto"])
def test_inspector(workshop, token, tmp_path, era):
    call = ["--method", "tools/call", "--tool-name", "echo", "--tool-arg", f"text={TEXT}"]
    assert inspect(workshop, token, tmp_path, *call, "--protocol-era", era)["content"][0]["text"] == TEXT


def test_mcp_remote(workshop, token, tmp_path):
    options = [
        "--allow-http",
        "--no-oauth",
        "--transport",
        "http-only",
        "--header",
        f"Authorization: Bearer {token}",
    ]
    program, *arguments = node.command("mcp-remote", workshop, *options)
    server = mcp.StdioServerParameters(command=program, args=arguments, env={"HOME": str(tmp_path)})

    async def session():
        async with mcp.Client(server, mode="legacy") as client:
            assert (await client.list_tools()).tools[0].name == "echo"
            assert (await client.call_tool("echo", {"text": TEXT})).content[0].text == TEXT

    asyncio.run(session())


def test_the_robots_own_tools_pass_the_inspectors_strict_check(twin, token, tmp_path):
    listed = inspect(twin.url, token, tmp_path, "--method", "tools/list", "--strict")
    assert {"move_head", "perform", "ask_user"} <= {tool["name"] for tool in listed["tools"]}


def test_the_official_sdk_turns_the_twins_head(twin, token):
    result = with_sdk_2(
        twin.url, token, lambda client: client.call_tool("move_head", {"yaw": 30, "pitch": 20})
    )
    state = twin.state()
    assert not result.is_error, result
    assert (state["yaw_deg"], state["pitch_deg"]) == pytest.approx((30, 20), abs=1.5)
