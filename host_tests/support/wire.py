"""A client at the level of bytes, for what ordinary HTTP libraries will not send."""

import itertools
import json
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

import h11

MODERN = "2026-07-28"
META = "io.modelcontextprotocol/"


def strict_json(data):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    message = json.loads(data.decode("utf-8"), parse_constant=refuse)
    json.dumps(message, ensure_ascii=False).encode()  # no lone surrogates
    return message


@dataclass
class Reply:
    status: int
    headers: dict
    body: bytes

    @property
    def messages(self):
        if self.headers.get("content-type") != "text/event-stream":
            return [strict_json(self.body)]
        return [strict_json(line[6:]) for line in self.body.split(b"\n") if line.startswith(b"data: ")]

    @property
    def json(self):
        return self.messages[-1]

    @property
    def result(self):
        assert "result" in self.json, self.json
        return self.json["result"]

    @property
    def code(self):
        return self.json["error"]["code"]

    @property
    def complaint(self):
        """The words of a JSON-RPC error, or of an `isError` result."""
        if "error" in self.json:
            return self.json["error"]["message"]
        assert self.result.get("isError") is True, self.result
        return self.text

    @property
    def text(self):
        return self.result["content"][0]["text"]


class Wire:
    """One connection. h11 reads the replies, so each is checked to be valid HTTP."""

    def __init__(self, url, token=None, modern=False, timeout_s=30, capabilities=None):
        address = urlsplit(url)
        self.sock = socket.create_connection((address.hostname, address.port), timeout_s)
        self.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.headers = {"Host": address.netloc} | ({"Authorization": f"Bearer {token}"} if token else {})
        self.modern = modern
        self.capabilities = capabilities or {}
        self.ids = itertools.count()
        self._unread = self._events = b""

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.sock.close()

    def bytes_of(self, body=None, headers=None, method="POST", path="/mcp"):
        """A header whose value is None is left out."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body, ensure_ascii=False).encode()
        fields = self.headers | ({} if body is None else {"Content-Length": len(body)}) | (headers or {})
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
        return f"{method} {path} HTTP/1.1\r\n{lines}\r\n".encode() + (body or b"")

    def rpc_bytes(self, method, params=None, headers=None, ident=None):
        params = dict(params or {})
        if self.modern:
            meta = {META + "protocolVersion": MODERN, META + "clientCapabilities": self.capabilities}
            params["_meta"] = meta | params.get("_meta", {})
            mirrors = {"Mcp-Method": method, "Mcp-Name": params.get("name") or params.get("uri")}
            headers = {"MCP-Protocol-Version": MODERN} | mirrors | (headers or {})
        ident = next(self.ids) if ident is None else ident
        return self.bytes_of({"jsonrpc": "2.0", "id": ident, "method": method, "params": params}, headers)

    def start(self, method, params=None, **options):
        self.sock.sendall(self.rpc_bytes(method, params, **options))
        return self

    def notify(self, method, params=None):
        return self.http({"jsonrpc": "2.0", "method": method, "params": params or {}})

    def start_call(self, tool, /, **arguments):
        return self.start("tools/call", {"name": tool, "arguments": arguments})

    def rpc(self, method, params=None, **options):
        return self.start(method, params, **options).read()

    def call(self, tool, /, **arguments):
        return self.start_call(tool, **arguments).read()

    def http(self, body=None, headers=None, method="POST", path="/mcp"):
        return self.raw(self.bytes_of(body, headers, method, path))

    def raw(self, data):
        self.sock.sendall(data)
        return self.read()

    def initialize(self, version="2025-11-25"):
        """Keeps the session id, as real clients do."""
        reply = self.rpc("initialize", {"protocolVersion": version, "capabilities": self.capabilities})
        self.headers["Mcp-Session-Id"] = reply.headers["mcp-session-id"]
        return reply

    def open_stream(self, headers=None):
        self.sock.sendall(self.bytes_of(None, headers, "GET"))
        return self.read_head()

    def read(self):
        return self.read_rest(self.read_head())

    def read_head(self):
        self._parser = h11.Connection(h11.CLIENT)
        self._parser.send(h11.Request(method="POST", target="/", headers=[("Host", "test")]))
        self._parser.send(h11.EndOfMessage())
        if self._unread:
            self._parser.receive_data(self._unread)
        self._unread = self._events = b""
        while not isinstance(head := self._next(), h11.Response):
            pass
        return Reply(head.status_code, {name.decode(): value.decode() for name, value in head.headers}, b"")

    def read_rest(self, reply):
        pieces = [self._events]
        while isinstance(event := self._next(), h11.Data):
            pieces.append(event.data)
        self._unread = self._parser.trailing_data[0]
        reply.body = b"".join(pieces)
        return reply

    def read_event(self):
        """The next message of a stream whose head has been read, or None at its end."""
        while True:
            event, complete, rest = self._events.partition(b"\n\n")
            if complete:
                self._events = rest
                if b"data: " in event:
                    return strict_json(event.partition(b"data: ")[2])
            elif isinstance(more := self._next(), h11.Data):
                self._events += more.data
            else:
                return None

    def is_closed(self):
        try:
            return self.sock.recv(1) == b""
        except ConnectionError:
            return True

    def _next(self):
        while (event := self._parser.next_event()) is h11.NEED_DATA:
            self._parser.receive_data(self.sock.recv(65536))
        return event
