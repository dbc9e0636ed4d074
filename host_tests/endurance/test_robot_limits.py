"""Each stated limit, just under and just over, on the whole robot in its smallest heap."""

import contextlib
import select
import time

import pytest

from endurance.vitals import started
from protocol.kit import PING, call_body, chunked, ping_of
from support.twin import wait_until
from support.wire import Wire

pytestmark = pytest.mark.alongside


@contextlib.contextmanager
def connecting():
    with started() as twin, contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(Wire(twin.url))


def is_silent(wire, seconds=0.3):
    return not select.select([wire.sock], [], [], seconds)[0]


def test_a_head_may_be_8_kib():
    with connecting() as connect:
        for size, status in ((8192, 200), (8193, 431)):
            wire, headers = connect(), {"Cookie": ""}
            headers["Cookie"] = "y" * (size - wire.bytes_of(PING, headers).index(b"\r\n\r\n") - 4)
            assert wire.http(PING, headers).status == status


@pytest.mark.parametrize("letter", ["x", "語", "\\u8a9e"], ids=["ascii", "kanji", "escapes"])
def test_a_body_may_be_4_kib_of_text_whole_or_in_chunks(letter):
    texts = b",".join([b'"%s"' % (letter.encode() * (300 // len(letter.encode())))] * 13)
    with connecting() as connect:
        for size, status in ((4096, 200), (4097, 413)):
            body = call_body("hello_world", b'{"_notes":[%s]}' % texts).ljust(size)
            assert connect().http(body).status == status
            for _ in range(4):  # in chunks it may find no gap, and is told to try again
                with connect() as wire:
                    reply = wire.raw(chunked(wire, [body[:2000], body[2000:]]))
                if reply.status != 503:
                    break
                time.sleep(1.5)
            assert reply.status == status


def test_one_body_over_2_kib_is_taken_at_a_time():
    with connecting() as connect:
        first, second, body = connect(), connect(), ping_of(2049)
        first.sock.sendall(first.bytes_of(body, {"Expect": "100-continue"})[: -len(body)])
        assert b" 100 " in first.sock.recv(100)
        second.sock.sendall(second.bytes_of(body))
        assert connect().http(ping_of(2048)).status == 200 and is_silent(second)
        assert first.raw(body).status == second.read().status == 200


def test_json_may_be_16_deep_with_256_containers():
    def status_of(value):
        return connect().http(b'{"jsonrpc":"2.0","id":1,"method":"ping","x":%s}' % value).status

    with connecting() as connect:
        assert [status_of(b"[" * depth + b"]" * depth) for depth in (15, 16)] == [200, 400]
        assert [status_of(b"[" + b"{}," * count + b"{}]") for count in (253, 254)] == [200, 400]


def test_a_request_has_5_s_to_arrive():
    with connecting() as connect:
        in_time, late = connect(), connect()
        began = time.monotonic()
        for wire in (in_time, late):
            wire.sock.sendall(wire.bytes_of(PING)[:-1])
        time.sleep(4)
        assert in_time.raw(b"}").status == 200
        assert late.read().status == 408 and 4.95 < time.monotonic() - began < 8


def test_seven_connections_stay_and_an_eighth_takes_the_place_of_the_longest_idle():
    with connecting() as connect:
        seven = [connect() for _ in range(7)]
        for _ in range(2):
            for wire in seven:
                assert "connection" not in wire.rpc("ping").headers
                time.sleep(0.01)
            time.sleep(1.2)
        assert connect().rpc("ping").result == {}
        assert seven[0].is_closed() and all(wire.rpc("ping").result == {} for wire in seven[1:])


def test_three_streams_and_two_calls_may_wait_and_stop_still_gets_through():
    with connecting() as connect:
        other, streams = connect(), [connect() for _ in range(3)]
        for wire in streams:
            wire.initialize()
            assert wire.open_stream().status == 200
        other.initialize()
        assert other.http(method="GET").status == 405
        moving = connect().start_call("move_head", yaw=40, duration_ms=10_000)
        wait_until(lambda: other.call("get_status").result["structuredContent"]["head"]["moving"])
        assert not other.call("set_leds", color="red").result.get("isError")
        waiting = connect().start_call("wait_for_event", timeout_s=3)
        assert is_silent(waiting)
        assert "busy" in other.call("set_leds", color="red").complaint
        assert other.call("stop").text == "Stopped."
        assert moving.read().text.startswith("Stopped")
        assert waiting.read().result["structuredContent"]["events"] == []
