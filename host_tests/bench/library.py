"""The library's cost a request, beside the same endpoint on Microdot."""

import importlib.util
import json
import random
from pathlib import Path

from bench.meter import Load, Program, garbage_bytes, instructions, smallest_heap_kib
from mcpchan.compiler import compile_source

TOKEN = "Zq3vB8xN1kLw7TgY5hRc0mPd9sUe2JfA"
SERVE = f"server.serve('127.0.0.1', {{port}}, token='{TOKEN}')"
GREETER = (Path(__file__).parents[2] / "docs" / "examples" / "greeter.py").read_text()
MODERN_META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
    "io.modelcontextprotocol/clientCapabilities": {},
}
MANY_TOOLS = """
for n in range(%d):
    server.tool("Sets lamp number %%d to a level" %% n, Param("level", "integer", "Percent", 50, 0, 100),
                Param("mode", "string", "How", None, enum=("fade", "jump")), name="lamp_%%d" %% n)(hello_world)
"""


def post(number, method, params, modern=False, escape=False):
    """A request with ten headers, as the TypeScript SDK sends it."""
    headers = {
        "host": "127.0.0.1:8080",
        "connection": "keep-alive",
        "mcp-protocol-version": "2026-07-28" if modern else "2025-11-25",
        "Authorization": f"Bearer {TOKEN}",
        "content-type": "application/json",
        "accept": "application/json, text/event-stream",
        "accept-language": "*",
        "user-agent": "node",
        "accept-encoding": "gzip, deflate",
    }
    if modern:
        headers |= {"mcp-method": method, "mcp-name": params["name"]}
        params = params | {"_meta": MODERN_META}
    message = {"method": method, "params": params, "jsonrpc": "2.0", "id": number}
    body = json.dumps(message, separators=(",", ":"), ensure_ascii=escape).encode()
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"POST /mcp HTTP/1.1\r\n{lines}content-length: {len(body)}\r\n\r\n".encode() + body


def greeting(length=8, letters="abcdefghijklmnopqrstuvwxyz ", **form):
    def request(number):
        name = "".join(random.Random(number).choices(letters, k=length))
        params = {"name": "hello_world", "arguments": {"name": name}}
        return post(number, "tools/call", params, **form), name[:8].encode()

    return request


def listing(number):
    return post(number, "tools/list", {}), b"hello_world"


def microdot():
    package = Path(importlib.util.find_spec("microdot").origin).parent
    files = {"microdot.mpy": compile_source((package / "microdot.py").read_bytes(), "microdot.py", line_numbers=False)}
    source = Path(__file__).with_name("baseline.py").read_text()
    return Program(source, "app.start_server('127.0.0.1', {port})", files)


def headline():
    yield "One `tools/call`", "Instructions", "Bytes allocated", "Smallest heap, KiB"
    ours = Program(GREETER, SERVE)
    rows = []
    for title, program, load in (
        ("Microdot, no checks", microdot(), Load(greeting())),
        ("mcpchan", ours, Load(greeting())),
        ("mcpchan, 2026-07-28 form", ours, Load(greeting(modern=True))),
    ):
        rows.append((instructions(program, load), garbage_bytes(program, load)))
        yield title, *rows[-1], smallest_heap_kib(program, load)
    yield "Times less than Microdot", *(ours and theirs / ours for theirs, ours in zip(*rows[:2], strict=True)), ""


def wide():
    yield "Request", "Instructions", "Bytes allocated"
    kanji = "こんにちは今日天気良明朝会議予定確認、。"
    for title, tools, load in (
        ("A new connection for each call", 0, Load(greeting(), reconnect=True, calls=120)),
        ("Body of 800 bytes, echoed", 0, Load(greeting(700), calls=60)),
        ("Body of 8 KB, echoed", 0, Load(greeting(7900), calls=12)),
        ("20 Japanese characters", 0, Load(greeting(20, kanji), calls=120)),
        ("200 Japanese characters", 0, Load(greeting(200, kanji), calls=60)),
        ("2,000 Japanese characters", 0, Load(greeting(2000, kanji), calls=12)),
        ("200 Japanese characters, escaped", 0, Load(greeting(200, kanji, escape=True), calls=30)),
        ("One call among 150 tools", 149, Load(greeting(), calls=120)),
        ("`tools/list`, 15 tools", 14, Load(listing, calls=30)),
        ("`tools/list`, 150 tools", 149, Load(listing, calls=6)),
    ):
        program = Program(GREETER + MANY_TOOLS % tools, SERVE)
        yield title, instructions(program, load), garbage_bytes(program, load)
