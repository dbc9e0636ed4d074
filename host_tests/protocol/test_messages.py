"""JSON-RPC, the openings of both eras, and batches."""

import base64
import json

import pytest

from protocol.kit import OLDER, PING, call_body
from support.wire import META, MODERN

IDENTITY = {"name": "specimen", "version": "1.2.3"}
ECHO = {"name": "echo", "arguments": {"text": "hi"}}


@pytest.mark.parametrize("version", OLDER)
def test_each_older_revision_is_agreed_and_served(old, version):
    result = old.initialize(version).result
    assert (result["protocolVersion"], result["serverInfo"]) == (version, IDENTITY)
    assert result["instructions"] == 'Be "kind"'
    assert set(result["capabilities"]) == {"tools", "prompts", "resources", "logging", "completions"}
    reply = old.rpc("tools/call", ECHO, headers={"MCP-Protocol-Version": version})
    assert reply.result == {"content": [{"type": "text", "text": "hi"}]}


def test_an_unknown_revision_in_initialize_is_answered_with_our_newest_older_one(old):
    for version in ("2099-01-01", MODERN, "1.0", ""):
        assert old.initialize(version).result["protocolVersion"] == "2025-11-25"


def test_initialize_without_a_version_gets_the_oldest(old):
    reply = old.http(b'{"jsonrpc":"2.0","id":"1","method":"initialize","params":{}}')
    assert (reply.json["id"], reply.result["protocolVersion"]) == ("1", "2024-11-05")


def test_no_handshake_is_demanded_and_a_session_from_before_a_reboot_is_served(old):
    for session in (None, "2025-11-25.e.0123456789abcdef01234567", "foreign"):
        assert old.rpc("tools/call", ECHO, headers={"Mcp-Session-Id": session}).text == "hi"


def test_session_ids_differ_and_are_visible_ascii(old):
    sessions = {old.initialize().headers["mcp-session-id"] for _ in range(5)}
    assert len(sessions) == 5 and all("!" <= letter <= "~" for letter in "".join(sessions))


def test_discover_names_every_revision_and_issues_no_session(new):
    reply = new.rpc("server/discover")
    assert set(reply.result["supportedVersions"]) == {MODERN, *OLDER}
    assert reply.result["_meta"] == {META + "serverInfo": IDENTITY}
    assert "mcp-session-id" not in reply.headers and "serverInfo" not in reply.result


def test_modern_results_have_a_type_and_cache_hints_and_older_ones_have_neither(wire):
    hints = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    for method in (
        "tools/list",
        "prompts/list",
        "resources/list",
        "resources/templates/list",
        "resources/read",
    ):
        result = wire.rpc(method, {"uri": "note:///motto"}).result
        assert {name: result[name] for name in hints if name in result} == (hints if wire.modern else {})
    assert wire.rpc("tools/call", ECHO).result.get("resultType") == ("complete" if wire.modern else None)


def test_both_eras_share_one_connection(old):
    for old.modern in (True, False, True):
        assert ("resultType" in old.rpc("tools/call", ECHO).result) == old.modern


def test_an_id_comes_back_with_its_type(wire):
    for ident in (0, -1, 2**53 + 1, "", "0", 'あ"\\😀', "x" * 256):
        assert wire.rpc("tools/call", ECHO, ident=ident).json["id"] == ident
        assert wire.rpc("nothing", ident=ident).json["id"] == ident


def test_what_cannot_be_an_id_is_refused_without_one(old):
    for ident in (None, 1.5, True, [], {}, 10**40, "x" * 257):
        reply = old.http(PING | {"id": ident})
        assert (reply.status, reply.code, "id" in reply.json) == (400, -32600, False), ident


def test_a_body_that_is_not_json_gets_a_parse_error(old):
    old.rpc("ping")
    for body in (b"", b"{", b"hello", b"{} {}", b"{[]:1}", b'{"a":"b'):
        reply = old.http(body)
        assert (reply.status, reply.code, "id" in reply.json) == (400, -32700, False), body


def test_json_that_is_not_a_request_is_invalid(old):
    for change in ({"jsonrpc": "1.0"}, {"method": 1}, {"method": None}, {"params": [1]}, {"params": "a"}):
        reply = old.http(PING | change)
        assert (reply.status, reply.code, reply.json["id"]) == (400, -32600, 1), change
    assert [old.http(body).code for body in (b"1", b"null", b'"a"', b"{}")] == [-32600] * 4


def test_a_notification_or_a_stray_answer_gets_202_and_no_body(old):
    for method in ("notifications/initialized", "notifications/roots/list_changed", "tools/call", "unheard"):
        reply = old.notify(method)
        assert (reply.status, reply.body) == (202, b""), method
    assert old.http({"jsonrpc": "2.0", "id": 7, "result": {}}).status == 202


def test_an_unknown_method_is_a_200_for_older_clients_and_a_404_for_modern_ones(old, new):
    reply = old.rpc("tasks/list")
    assert (reply.status, reply.code) == (200, -32601)
    for method in ("tasks/list", "initialize", "ping", "logging/setLevel", "resources/subscribe"):
        reply = new.rpc(method)
        assert (reply.status, reply.code) == (404, -32601), method


def test_unknown_keys_in_params_are_ignored(wire):
    extras = {"_meta": {"progressToken": 0, "vendor/x": [1]}, "task": None}
    assert wire.rpc("tools/call", ECHO | extras).text == "hi"
    assert wire.rpc("tools/list", extras).result["tools"]


def test_a_malformed_call_is_invalid_params(wire):
    for params in (
        {"name": "nothing"},
        {},
        {"name": 1},
        ECHO | {"arguments": [1]},
        ECHO | {"arguments": "a"},
    ):
        reply = wire.rpc("tools/call", params)
        assert (reply.status, reply.code) == (200, -32602), params


@pytest.mark.parametrize(
    ("meta", "headers", "code"),
    [
        ({"protocolVersion": None}, {}, -32602),
        ({"clientCapabilities": None}, {"Mcp-Method": "ping"}, -32602),
        ({}, {"MCP-Protocol-Version": None}, -32020),
        ({}, {"MCP-Protocol-Version": "2025-11-25"}, -32020),
        ({"protocolVersion": "2099-01-01"}, {}, -32020),
        ({}, {"Mcp-Method": None}, -32020),
        ({}, {"Mcp-Method": "Tools/Call"}, -32020),
        ({}, {"Mcp-Name": None}, -32020),
        ({}, {"Mcp-Name": "state"}, -32020),
        ({"protocolVersion": "2099-01-01"}, {"MCP-Protocol-Version": "2099-01-01"}, -32022),
    ],
)
def test_the_modern_envelope_is_checked_in_the_order_of_the_specification(new, meta, headers, code):
    params = ECHO | {"_meta": {META + name: value for name, value in meta.items()}}
    reply = new.rpc("tools/call", params, headers=headers, ident=9)
    assert (reply.status, reply.code, reply.json["id"]) == (400, code, 9)
    if code == -32022:
        assert reply.json["error"]["data"] == {"supported": [MODERN, *OLDER[::-1]], "requested": "2099-01-01"}


def test_a_mirrored_name_may_come_in_base64(new):
    uri = "path:///あ/b.txt"
    header = f"=?base64?{base64.b64encode(uri.encode()).decode()}?="
    assert new.rpc("resources/read", {"uri": uri}, headers={"Mcp-Name": header}).result["contents"]


def test_a_version_header_that_we_do_not_serve_gets_400(old):
    reply = old.http(PING, {"MCP-Protocol-Version": "1999-01-01"})
    assert reply.status == 400 and "2025-11-25" in reply.complaint


TEXTS = [
    "é",
    "こんにちは",
    "😀",
    "한글 힣",
    "👩‍👩‍👧\U0010ffff",
    '"\\\n\t\x00\x1f\x7f',
    "\\ud83d C:\\users\\u",
]


@pytest.mark.parametrize("spelling", ["raw", "escaped", "upper case"])
def test_text_survives_the_round_trip(old, spelling):
    for text in [*TEXTS, "".join(TEXTS), "".join(TEXTS[:5]) * 40]:
        arguments = json.dumps({"text": text}, ensure_ascii=spelling != "raw").encode()
        if spelling == "upper case":
            arguments = arguments.replace(rb"\ud83d\ud", rb"\uD83D\uD").replace(rb"\udbff", rb"\uDBFF")
        assert old.http(call_body("echo", arguments)).text == text
        assert old.http(call_body("hexed", arguments)).text == text.encode().hex()


def test_half_a_surrogate_pair_becomes_a_replacement_character(old):
    for escaped, text in (
        (rb"\ud83d!", "\ufffd!"),
        (rb"\uDE00\ud83d\ude00", "\ufffd😀"),
        (rb"\ude00", "\ufffd"),
    ):
        assert old.http(call_body("hexed", b'{"text":"%s"}' % escaped)).text == text.encode().hex()
    assert old.call("give", key="halves").text == "\ufffd!"


def test_broken_utf_8_and_broken_escapes_are_parse_errors(old):
    overlong, surrogate, too_high = b"\xc0\x80", b"\xed\xa0\xbd", b"\xf4\x90\x80\x80"
    for text in (b"\xff", b"\xe3\x81", overlong, b"\xe0\x80\x80", surrogate, too_high, rb"\u3042\u12G4"):
        assert old.http(call_body("echo", b'{"text":"%s"}' % text)).code == -32700, text


def test_a_byte_order_mark_is_skipped(old):
    assert old.http(b"\xef\xbb\xbf" + json.dumps(PING).encode()).result == {}


def test_a_batch_gets_an_array_with_a_reply_to_each_request(old):
    call = {"jsonrpc": "2.0", "method": "tools/call"}
    batch = [
        PING,
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        call | {"id": "a", "params": {"name": "give_later", "arguments": {"key": "number"}}},
        PING | {"id": 2, "method": "tools/list"},
        PING | {"id": 3, "method": "initialize"},
        7,
    ]
    old.initialize("2025-03-26")
    pong, later, listed, opening, stray = old.http(batch).json
    assert pong == {"jsonrpc": "2.0", "id": 1, "result": {}}
    assert (later["id"], later["result"]["content"][0]["text"]) == ("a", "4.5")
    assert (listed["id"], listed["result"]["tools"][0]["name"]) == (2, "echo")
    assert (opening["id"], opening["error"]["code"], stray["error"]["code"]) == (3, -32600, -32600)
    assert old.http(batch[1:2]).status == 202


def test_a_batch_holds_1_to_64_messages(old):
    assert len(old.http([PING] * 64).json) == 64
    assert [old.http(batch).status for batch in ([], [PING] * 65, [1] * 500)] == [400] * 3


def test_later_revisions_have_no_batches(old):
    assert old.http([PING], {"MCP-Protocol-Version": MODERN}).status == 400
    old.initialize("2025-06-18")
    assert old.http([PING]).code == -32600
