"""What every reply must be, whatever was sent."""

import contextlib
import re

import h11

from support.wire import Reply


def all_in(data, after_head=False):
    """The replies in all that a server wrote. h11 raises unless they are valid HTTP.

    With `after_head`, any of them may answer a HEAD request.
    """
    replies = []
    while data:
        rest = data.removeprefix(b"HTTP/1.1 100 Continue\r\n\r\n").partition(b"\r\n\r\n")[2]
        method = "HEAD" if after_head and rest[:5] in (b"", b"HTTP/") else "POST"
        parser = h11.Connection(h11.CLIENT)
        parser.send(h11.Request(method=method, target="/", headers=[("Host", "test")]))
        parser.send(h11.EndOfMessage())
        parser.receive_data(data)
        parser.receive_data(b"")
        while not isinstance(head := parser.next_event(), h11.Response):
            if not parser.trailing_data[0]:
                return replies  # a 100 Continue, whose body never came
        replies.append(
            Reply(head.status_code, {name.decode(): value.decode() for name, value in head.headers}, b"")
        )
        lasting = replies[-1].headers.get("content-type") == "text/event-stream"
        with contextlib.suppress(*[h11.RemoteProtocolError] * lasting):  # it ends when its client hangs up
            while isinstance(event := parser.next_event(), h11.Data):
                replies[-1].body += event.data
        data = parser.trailing_data[0]
    return replies


def check_json_rpc(reply):
    """Returns the messages, each of which is JSON-RPC in strict JSON and UTF-8, and not a crash report."""
    assert reply.status < 500, reply
    if reply.status == 202:
        assert not reply.body
        return []
    messages = [each for whole in reply.messages for each in (whole if isinstance(whole, list) else [whole])]
    for message in messages:
        assert message["jsonrpc"] == "2.0" and len(message.keys() & {"result", "error", "method"}) == 1, (
            message
        )
        assert type(message.get("id", 0)) in (int, str), message
        assert message.get("error", {}).get("code") != -32603, message
    assert not re.search(rb" failed: \w+: ", reply.body), reply
    return messages
