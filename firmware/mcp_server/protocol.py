"""The protocol core: takes a message and returns a message. It knows no sockets.

Only the way of a well-formed `tools/call` is resident. All else is borrowed when it is asked for.
"""

from asyncio import CancelledError

from mcp_server.params import ToolError, check
from mcp_server.port import const, dumps, sleep_ms
from mcp_server.rpc import LEGACY, MODERN, TEXT_BLOCK, Final, ident_of, parse, result
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Awaitable, Protocol

    from mcp_server.registry import Tool
    from mcp_server.rpc import Reply
    from mcp_server.server import Server

    Answer = Reply | None | list[Awaitable[Reply | None]]

    class Peer(Protocol):
        """The client of one request, as its transport shows it."""

        server: Server
        mirrored_method: Any  # Mcp-Method, or None
        mirrored_name: Any  # Mcp-Name, or None
        version: Any  # MCP-Protocol-Version, or None
        session: Any  # Mcp-Session-Id, or None
        ident: str  # the request's id as JSON, or ""
        modern: bool
        status: int
        issued: bytes  # a session id to hand out
        watched: bool  # whether hanging up ends the request
        torn: bool  # whether half a message has gone out
        dropped: int  # why the request was interrupted, or 0
        question: Any  # what a handler is waiting to hear from this client

        async def emit(self, message: Reply | None) -> None: ...
        def interrupt(self, why: int) -> None: ...


# Streams and waiting calls together. With 7 connections, a plain call such as `stop` gets through.
MOST_WAITING = 5
_SHORT_TEXT = const(400)
_PATIENT_TRIES = const(100)
_NOTHING: "dict[str, Any]" = {}


def answer_body(peer: "Peer", body: "Any") -> "Answer":
    try:
        message = parse(body)
    except ValueError as failure:
        with borrow("mcp_server.envelope") as envelope:
            return envelope.unreadable(peer, failure)
    return answer(peer, message)


def answer(peer: "Peer", message: "Any") -> "Answer":
    """The reply; None if none is due; or, where it takes waiting, a list with the coroutine to await.

    MicroPython has one type for coroutines and for the generators of long replies, hence the list.
    """
    peer.ident = ""
    method = params = None
    if type(message) is dict:
        peer.ident = ident_of(message.get("id"))
        method = message.get("method")
        params = message.get("params") or _NOTHING
    if not (peer.ident and type(method) is str and type(params) is dict and message.get("jsonrpc") == "2.0"):
        with borrow("mcp_server.envelope") as envelope:
            return envelope.irregular(peer, message)

    meta = params.get("_meta")
    if meta is None or type(meta) is not dict:
        meta = _NOTHING
    stated = meta.get("io.modelcontextprotocol/protocolVersion")
    peer.modern = stated is not None or (peer.version is not None and peer.version not in LEGACY)
    name = params.get("name")
    tool = peer.server.tools.get(name) if method == "tools/call" and type(name) is str else None
    if peer.modern and not (
        tool
        and stated == MODERN
        and peer.version == b"2026-07-28"
        and peer.mirrored_method == b"tools/call"
        and peer.mirrored_name == tool.name.encode()
        and type(meta.get("io.modelcontextprotocol/clientCapabilities")) is dict
        and "io.modelcontextprotocol/logLevel" not in meta
    ):
        with borrow("mcp_server.envelope") as envelope:
            refusal = envelope.check_modern(peer, method, params, meta)
        if refusal:
            return refusal

    arguments = params.get("arguments")
    if arguments is None:
        arguments = _NOTHING
    if tool and type(arguments) is dict:
        return invoke(peer, tool, arguments, params)
    with borrow("mcp_server.methods") as methods:
        return methods.answer(peer, method, params)


def invoke(peer: "Peer", entry: "Tool", arguments: "dict[str, Any]", params: "dict[str, Any]") -> "Answer":
    """Runs the handler of a tool, a prompt or a resource."""
    value: Any
    try:
        if not entry.uri:
            arguments = check(entry.params, arguments)
        if peer.server.on_call and entry.kind == "tools":
            peer.server.on_call(entry.name)
        if entry.context or entry.guard:
            with borrow("mcp_server.context") as context:
                value = context.run(peer, entry, arguments, params)
        else:
            value = entry.handler(**arguments)
        if type(value) is not str and hasattr(value, "send"):
            return [_wait_for(peer, entry, value, params)]
    except Exception as failure:
        value = failure
    return _present(peer, entry, value, params)


async def _wait_for(peer: "Peer", entry: "Tool", pending: "Any", params: "dict[str, Any]") -> "Reply":
    waiting = peer.server.waiting
    if len(waiting) >= MOST_WAITING:
        pending.close()
        return _present(peer, entry, ToolError("The robot is busy with other calls: try again soon"), params)
    waiting.append(peer)
    peer.watched = peer.modern  # only there is hanging up a cancellation
    try:
        value = await pending
    except Final as final:
        return final.args[0]
    except CancelledError:
        value = ToolError("The call was cancelled on the device")
    except Exception as failure:
        value = failure
    finally:
        waiting.remove(peer)
        peer.watched = False
        params.pop("_meta", None)  # see `context.run`
    if peer.dropped:  # even if the handler caught it, and returned
        raise CancelledError
    if isinstance(value, MemoryError):
        raise value
    for _ in range(_PATIENT_TRIES):  # the work is done, and its result must not be lost to a passing shortage
        try:
            return _present(peer, entry, value, params)
        except MemoryError:
            await sleep_ms(100)
    raise MemoryError


def _present(peer: "Peer", entry: "Tool", value: "Any", params: "dict[str, Any]") -> "Reply":
    if type(value) is str and len(value) < _SHORT_TEXT and entry.kind == "tools" and not entry.output:
        return result(peer, TEXT_BLOCK, dumps(value), "}]")
    with borrow("mcp_server.results") as results:
        return results.present(peer, entry, value, params)
