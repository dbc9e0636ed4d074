"""What the library costs in MicroPython's heap."""

import re

from protocol.kit import REPOSITORY, TOKEN
from support.programs import serve
from support.wire import Wire

GREETER = REPOSITORY / "docs" / "examples" / "greeter.py"
LAMPS = """
for number in range(150):
    level = Param("level", "integer", "Percent", 50, 0, 100)
    mode = Param("mode", "string", "How", None, enum=("fade", "jump"))
    server.tool(f"Sets lamp {number}", level, mode, name=f"lamp_{number}")(lambda level, mode: str(level))
"""
PROBE = """
import gc, sys, ondemand

@server.tool("Says what is loaded")
def loaded():
    return " ".join(list(sys.modules) + list(ondemand._loans))

@server.tool("Says how much is in use at rest")
def used():
    ondemand.drop_idle()
    gc.collect()
    return str(gc.mem_alloc())
"""


def greeter_with(folder, more, heap_kib):
    program = folder / "program.py"
    program.write_text(GREETER.read_text() + more)
    return serve(program, token=TOKEN, heap_kib=heap_kib)


def test_the_first_program_serves_calls_of_both_eras_in_41_kib():
    with serve(GREETER, token=TOKEN, heap_kib=41) as url, Wire(url, TOKEN) as wire:
        for number in range(500):
            wire.modern = number % 2 == 1
            assert wire.call("hello_world", name=str(number)).text == f"Hello, {number}!"


def test_the_first_program_holds_a_whole_conversation_in_56_kib():
    with (
        serve(GREETER, token=TOKEN, heap_kib=56) as url,
        Wire(url, TOKEN) as wire,
        Wire(url, TOKEN) as stream,
    ):
        assert stream.open_stream().status == 200
        for _ in range(10):
            wire.initialize()
            assert wire.notify("notifications/initialized").status == 202
            assert len(wire.rpc("tools/list").result["tools"]) == 1
            assert wire.call("hello_world", name="😀").text == "Hello, 😀!"
            assert "nmae" in wire.call("hello_world", nmae="Ann").complaint


def test_150_tools_start_and_are_listed_in_a_heap_twice_their_size(tmp_path):
    with greeter_with(tmp_path, LAMPS, 256) as url, Wire(url, TOKEN) as wire:
        tools = wire.rpc("tools/list").result["tools"]
        assert [tool["name"] for tool in tools[1:]] == [f"lamp_{number}" for number in range(150)]
        assert wire.call("lamp_149", level="7").text == "7"


def test_a_list_may_be_longer_than_the_heap(tmp_path):
    more = "text = 'x' * 2000\nfor n in range(50):\n    server.tool(text, name=f't{n}')(hello_world)\n"
    with greeter_with(tmp_path, more, 80) as url, Wire(url, TOKEN) as wire:
        reply = wire.rpc("tools/list")
        assert len(reply.result["tools"]) == 51 and len(reply.body) > 80 * 1024


def test_a_feature_is_not_loaded_until_it_is_used_and_goes_again(tmp_path):
    features = {"asking", "batch", "context", "listening", "lookup", "questions", "subscriptions", "upload"}
    with greeter_with(tmp_path, PROBE, 512) as url, Wire(url, TOKEN) as wire:

        def loaded():
            return features & set(re.findall(r"mcp_server\.(\w+)", wire.call("loaded").text))

        wire.rpc("initialize"), wire.rpc("tools/list"), wire.call("hello_world")
        assert loaded() == set()
        ask = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "loaded"}}
        assert "mcp_server.batch" in wire.http([ask]).json[0]["result"]["content"][0]["text"]
        wire.call("used")
        assert loaded() == set()


def test_what_clients_send_is_not_kept(tmp_path):
    def traffic(wire, numbers):
        for number in numbers:
            word = f"{chr(0x4E00 + number)}{number}"
            wire.call("hello_world", name=word), wire.call("hello_world", **{word: 1}), wire.call(word)
            wire.rpc(word), wire.rpc("resources/read", {"uri": word}), wire.initialize()
            wire.rpc("logging/setLevel", {"level": "info"})
        return int(wire.call("used").text)

    with greeter_with(tmp_path, PROBE, 512) as url, Wire(url, TOKEN) as wire:
        before = traffic(wire, range(30))
        assert traffic(wire, range(30, 330)) - before < 1500
