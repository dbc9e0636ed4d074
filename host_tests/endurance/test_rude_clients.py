"""Whatever other clients do, a good one is served within 10 s and the head keeps its rhythm."""

import contextlib
import json
import socket
import struct
import threading
import time
from urllib.parse import urlsplit

import pytest

from endurance.vitals import (
    BASIC,
    assert_all_connections_are_free,
    assert_rhythm,
    mod,
    started,
    status,
    yaw_pulses,
)
from protocol.kit import ping_of
from support.effort import times
from support.twin import Twin, wait_until
from support.wire import Wire

pytestmark = pytest.mark.alongside
SCREENSHOT = {"name": "get_screenshot"}


@contextlib.contextmanager
def swaying():
    """The twin, and a function that opens connections to it."""
    with Twin(BASIC, mods=[mod("sway")]) as twin:
        wait_until(lambda: len(yaw_pulses(twin)) > 5, interval_s=0.2)
        began_ms = twin.state()["ms"]
        with contextlib.ExitStack() as stack:
            yield twin, lambda **options: stack.enter_context(Wire(twin.url, **options))
        wait_until(lambda: twin.state()["ms"] > began_ms + 2000)
        assert_rhythm(yaw_pulses(twin, began_ms))
        assert_all_connections_are_free(twin)
        assert twin.state()["boots"] == 1 and "Traceback" not in twin.output()


def served(twin, ask):
    """The reply, within 10 s. A heap that rude clients have filled may say to try again."""
    began = time.monotonic()
    while True:
        with Wire(twin.url) as wire:
            reply = ask(wire)
        assert time.monotonic() - began < 10
        if reply.status != 503:
            return reply
        time.sleep(0.1)


def assert_served(twin):
    assert (
        served(twin, lambda wire: wire.call("set_emotion", emotion="happy")).text == "The face is now happy"
    )


def reset(wire):
    wire.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    wire.sock.close()


def narrow(wire, url):
    """Reconnects with a small window, so that what is not read backs up into the robot."""
    wire.sock.close()
    wire.sock = socket.socket()
    wire.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    wire.sock.settimeout(30)
    wire.sock.connect(("127.0.0.1", urlsplit(url).port))
    return wire


@contextlib.contextmanager
def each_second(action):
    over = threading.Event()

    def repeat():
        while not over.wait(1):
            action()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def test_idle_sockets_of_four_times_the_limit():
    with swaying() as (twin, connect):
        for _ in range(times(1, 20)):
            idle = [connect() for _ in range(28)]
            assert_served(twin)
            assert all(wire.is_closed() for wire in idle[:21])


@pytest.mark.parametrize("sent", [1, -20], ids=["in the head", "in the body"])
def test_a_byte_a_second_from_three_times_the_limit(sent):
    with swaying() as (twin, connect):
        for _ in range(times(1, 10)):
            slow = [connect() for _ in range(21)]
            for wire in slow:
                wire.sock.sendall(wire.bytes_of(ping_of(100))[:sent])

            def trickle(slow=slow):
                for wire in slow:
                    with contextlib.suppress(OSError):
                        wire.sock.send(b" ")

            with each_second(trickle):
                assert_served(twin)
            for wire in slow:
                wire.sock.close()


def test_stalled_large_bodies_ahead_of_a_good_one():
    with swaying() as (twin, connect):
        stalled = [connect() for _ in range(3)]
        for wire in stalled:
            wire.sock.sendall(wire.bytes_of(ping_of(4000))[:-1])
        time.sleep(0.3)
        assert served(twin, lambda wire: wire.http(ping_of(2500))).result == {}
        assert stalled[0].read().status == 408


@pytest.mark.parametrize("leave", [lambda wire: wire.sock.close(), reset], ids=["closed", "reset"])
def test_a_request_that_is_broken_off_at_any_byte_does_nothing(leave):
    call = {"name": "set_preferences", "arguments": {"volume": 1}}
    with swaying() as (twin, connect):
        wire = connect(modern=True)
        requests = [wire.rpc_bytes("tools/call", call)]
        body = requests[0].partition(b"\r\n\r\n")[2]
        chunks = b"9\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (body[:9], len(body) - 9, body[9:])
        requests.append(requests[0].replace(b"Content-Length: %d" % len(body), b"Transfer-Encoding: chunked"))
        requests[1] = requests[1].replace(body, chunks)
        for request in requests:
            for length in range(len(request)):
                with Wire(twin.url) as rude:
                    rude.sock.sendall(request[:length])
                    leave(rude)
                if length % 4 == 0:
                    assert served(twin, lambda wire: wire.rpc("ping")).result == {}
        assert status(twin)["volume"] == 60
        for request in requests:
            assert connect().raw(request).result["structuredContent"]["volume"] == 1


@pytest.mark.parametrize(("method", "params"), [("tools/list", None), ("tools/call", SCREENSHOT)])
def test_a_hang_up_anywhere_in_a_long_reply(method, params):
    with swaying() as (twin, connect):
        whole = len(connect().rpc(method, params).body)
        for length in range(0, whole, times(61, 1)):
            with Wire(twin.url, modern=length % 2) as rude:
                rude.start(method, params).sock.recv(length, socket.MSG_WAITALL)
                reset(rude)
            time.sleep(0.05)  # a flood would measure the PC's processor
        assert_served(twin)
        assert connect().rpc(method, params).result


@pytest.mark.parametrize("count", [1, 7])
def test_readers_that_never_read(count):
    with swaying() as (twin, connect):
        deaf = [narrow(connect(), twin.url) for _ in range(count)]
        for wire in deaf:
            wire.sock.sendall(wire.rpc_bytes("tools/list") * 40)  # 240 KB of replies
        for _ in range(4):
            time.sleep(1)
            assert_served(twin)

        def is_dropped(wire):
            with contextlib.suppress(OSError):
                wire.sock.send(b"\r\n")
                return False
            return True

        wait_until(lambda: all(map(is_dropped, deaf)), 40, 0.3)


def test_replies_arrive_whole_when_writes_come_up_short():
    with swaying() as (twin, connect):
        expected = connect().rpc("tools/list", ident=1)
        assert len(expected.body) > 5760
        wire, count = narrow(connect(), twin.url), times(20, 100)
        wire.sock.sendall(wire.rpc_bytes("tools/list", ident=1) * count)
        time.sleep(1.5)
        for _ in range(count):
            assert json.loads(wire.read().body) == expected.json


def listening(connect, session=None):
    wire = connect()
    wire.headers["Mcp-Session-Id"] = session or wire.initialize().headers["mcp-session-id"]
    return wire if wire.open_stream().status == 200 else wire.sock.close()


def test_streams_whose_clients_have_left_make_room_for_new_ones():
    with swaying() as (twin, connect):
        for turn in range(times(4, 200)):
            for wire in [wait_until(lambda: listening(connect), 10) for _ in range(3)]:
                reset(wire) if turn % 2 else wire.sock.close()
            assert_served(twin)


def test_a_client_that_vanished_without_a_word_gets_its_stream_back():
    with swaying() as (twin, connect):
        silent = [listening(connect) for _ in range(3)]
        assert_served(twin)
        assert not listening(connect)
        assert listening(connect, silent[1].headers["Mcp-Session-Id"])
        assert silent[1].read_event() is None


def test_waits_whose_clients_have_left_do_not_keep_the_robot_busy():
    with started() as twin:
        for _ in range(5):
            with Wire(twin.url) as wire:  # of an older revision, where hanging up does not cancel
                wire.start_call("wait_for_event", timeout_s=45)
                twin.call("hello_world")
        wait_until(lambda: twin.text("move_head", yaw=5).startswith("Arrived"), 10)
