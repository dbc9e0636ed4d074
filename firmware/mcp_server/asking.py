"""Puts questions to a client: as our own requests in the older revisions, as `input_required` since."""

from binascii import a2b_base64, b2a_base64, hexlify
from hashlib import sha256
from os import urandom
from time import time

from mcp_server.params import ToolError, check
from mcp_server.port import const, sleep_ms, ticks_diff, ticks_ms
from mcp_server.rpc import INVALID_PARAMS, META, Final, compact, encode, error, parse
from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mcp_server.context import Call
    from mcp_server.questions import Question

_MISSING_CAPABILITY = const(-32021)
_PATIENCE_MS = const(600_000)


def can(call: "Call", capability: str) -> bool:
    if call.peer.modern:
        with borrow("mcp_server.methods") as methods:
            return capability in methods.askable(call.meta[META + "clientCapabilities"])
    parts = (call.peer.session or b"").split(b".")  # the revision, the initials of what it offers, a nonce
    return len(parts) == 3 and capability[0].encode() in parts[1]


async def ask(call: "Call", questions: "dict[str, Question]") -> "dict[str, Any]":
    peer = call.peer
    lacking: dict[str, Any] = {
        question[0]: {} for question in questions.values() if not can(call, question[0])
    }
    if lacking:
        words = "This needs a client that offers " + " and ".join(lacking)
        if peer.modern:
            raise Final(error(peer, _MISSING_CAPABILITY, words, 400, {"requiredCapabilities": lacking}))
        raise ToolError(words)
    if peer.modern:
        return _from_retry(call, questions)
    answers = {}
    for name, question in questions.items():
        answers[name] = await _request(call, question)
    return answers


async def _request(call: "Call", question: "Question") -> "Any":
    peer = call.peer
    while peer.question:  # another task of this handler is asking
        await sleep_ms(20)
    if call.over:
        raise ToolError("The call has ended, so its client cannot be asked")
    # Nobody else can guess the id, so nobody else can answer. The answer is appended to this list.
    slot: list[Any] = [hexlify(urandom(12)).decode()]
    peer.question = slot
    peer.watched = True
    asked_ms = ticks_ms()
    try:
        await peer.emit(
            compact({"jsonrpc": "2.0", "id": slot[0], "method": question[1], "params": question[2]})
        )
        while len(slot) < 2:
            if call.over or ticks_diff(ticks_ms(), asked_ms) > _PATIENCE_MS:
                raise ToolError("The client did not answer the question")
            await sleep_ms(20)
    finally:
        peer.question = None
        peer.watched = False
    answer = _valid(question, slot[1].get("result"))
    if answer is None:
        raise ToolError(
            "The client gave no usable answer: " + compact(slot[1].get("error", "it did not fit"))
        )
    return answer


def _from_retry(call: "Call", questions: "dict[str, Question]") -> "dict[str, Any]":
    if call.answers is None:
        call.answers = _unseal(call)
    given = call.params.get("inputResponses") or {}
    if not isinstance(given, dict):
        raise Final(error(call.peer, INVALID_PARAMS, "inputResponses must be an object"))
    open_requests = {}
    for name, question in questions.items():
        answer = call.answers.get(name) or _valid(question, given.get(name))
        if answer is None:
            open_requests[name] = {"method": question[1], "params": question[2]}
        else:
            call.answers[name] = answer
    if open_requests:
        state = b2a_base64(encode(compact([int(time()), call.answers])), newline=False)
        sealed = (state + b"." + _signature(call, state)).decode()
        members = f'"inputRequests":{compact(open_requests)},"requestState":"{sealed}"'
        ending = call.peer.server.ending.replace("complete", "input_required", 1)
        raise Final('{"jsonrpc":"2.0","id":' + call.peer.ident + ',"result":{' + members + ending)
    return {name: call.answers[name] for name in questions}


def _valid(question: "Question", answer: "Any") -> "Any":
    capability, _, _, fields = question
    if not isinstance(answer, dict):
        return None
    if capability != "elicitation":
        return (
            answer
            if isinstance(answer.get("roots" if capability == "roots" else "content"), (dict, list))
            else None
        )
    if answer.get("action") in ("decline", "cancel"):
        return {"action": answer["action"], "content": None}
    content = answer.get("content") or {}
    if answer.get("action") != "accept" or not isinstance(content, dict):
        return None
    try:
        known = {field.name: content.get(field.name) for field in fields}
        return {"action": "accept", "content": check(fields, known) if fields else content}
    except ToolError:
        return None


def _unseal(call: "Call") -> "dict[str, Any]":
    sealed = call.params.get("requestState")
    if sealed is None:
        return {}
    state, _, signature = str(sealed).encode().partition(b".")
    with borrow("mcp_server.signing") as signing:
        genuine = signing.same(signature, _signature(call, state))
    if genuine:
        made_s, answers = parse(a2b_base64(state))
        if 0 <= int(time()) - made_s <= _PATIENCE_MS // 1000:
            return answers
    raise Final(
        error(call.peer, INVALID_PARAMS, "requestState is altered or has expired: call again without it")
    )


def _signature(call: "Call", state: bytes) -> bytes:
    """Binds the state to the call's target and arguments, and to this run of the server."""
    server = call.peer.server
    server.secret = server.secret or urandom(32)
    params = call.params
    subject = [params.get("name"), params.get("uri"), _in_order(params.get("arguments") or {})]
    with borrow("mcp_server.signing") as signing:
        return hexlify(signing.hmac_sha256(server.secret, sha256(encode(compact(subject))).digest() + state))


def _in_order(value: "Any") -> "Any":
    """The same for the same arguments, in whatever order the client writes their keys."""
    if isinstance(value, dict):
        value = {str(key): each for key, each in value.items()}
        return [{key: _in_order(value[key])} for key in sorted(value)] + [{}]
    return list(map(_in_order, value)) if isinstance(value, list) else value
