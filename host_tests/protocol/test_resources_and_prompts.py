"""Resources, prompts, completion and pages."""

import base64
import json

import pytest


def read(wire, uri):
    (content,) = wire.rpc("resources/read", {"uri": uri}).result["contents"]
    assert content.pop("uri") == uri
    return content


def complete(wire, ref, name, value):
    return wire.rpc("completion/complete", {"ref": ref, "argument": {"name": name, "value": value}})


def test_resources_and_templates_are_listed_apart(wire):
    motto = {"uri": "note:///motto", "name": "motto", "description": "A text", "mimeType": "text/markdown"}
    assert wire.rpc("resources/list").result["resources"] == [motto]
    templates = wire.rpc("resources/templates/list").result["resourceTemplates"]
    assert [each["uriTemplate"] for each in templates] == [
        "value:///{key}",
        "path:///{disk}/{+rest}.txt",
        "lines:///{count}",
    ]


def test_what_a_handler_returns_decides_between_text_and_blob(wire):
    binary = "application/octet-stream"
    for uri, mime_type, key, value in (
        ("note:///motto", "text/markdown", "text", "七転び八起き"),
        ("value:///number", "text/plain", "text", "4.5"),
        ("value:///true", "text/plain", "text", "True"),
        ("value:///tuple", "application/json", "text", "[1,2]"),
        ("value:///text%20file", "text/plain", "text", "あ\n" * 400),
        ("value:///bytes", binary, "blob", "cmF3"),
        ("value:///binary%20file", binary, "blob", base64.b64encode(bytes(range(256)) * 5).decode()),
        ("lines:///0", "text/plain", "text", ""),
    ):
        assert read(wire, uri) == {"mimeType": mime_type, key: value}


def test_a_text_may_be_larger_than_the_heap(old):
    assert read(old, "lines:///15000")["text"] == "".join(f'{number}: "あ"\n' for number in range(15000))


def test_a_templates_parts_reach_the_handler_decoded(old):
    content = read(old, "path:///%E3%81%82%22/a/b.txt/c.txt")
    assert json.loads(content["text"]) == {"disk": 'あ"', "rest": "a/b.txt/c"}


def test_a_missing_resource_has_the_code_of_its_era(wire):
    misses = ("note:///mott", "note:///motto/x", "value:///", "value:///a/b", "value:///%ff", "value:///%4")
    for uri in (*misses, "value:///nothing", "path:///a/b.png"):
        reply = wire.rpc("resources/read", {"uri": uri})
        assert (reply.status, reply.code) == (200, -32602 if wire.modern else -32002), uri
        assert reply.json["error"]["data"] == {"uri": uri}


def test_a_failing_resource_or_prompt_is_a_protocol_error(wire):
    for key, code in (("refusal", -32602), ("crash", -32603), ("nan", -32603)):
        assert wire.rpc("resources/read", {"uri": "value:///" + key}).code == code
        assert wire.rpc("prompts/get", {"name": "valued", "arguments": {"key": key}}).code == code


def test_a_prompt_lists_its_arguments_and_gives_one_block_a_message(wire):
    assert wire.rpc("prompts/list").result["prompts"][0]["arguments"] == [
        {"name": "topic", "description": "On what", "required": True},
        {"name": "tone", "description": "", "required": False},
    ]
    notes = {"uri": "a:b", "mimeType": "text/plain", "text": "notes"}
    assert wire.rpc("prompts/get", {"name": "chat", "arguments": {"topic": "猫"}}).result["messages"] == [
        {"role": "user", "content": {"type": "text", "text": "猫, dry"}},
        {"role": "assistant", "content": {"type": "text", "text": "Gladly"}},
        {"role": "user", "content": {"type": "resource", "resource": notes}},
    ]


def test_an_unknown_prompt_or_a_missing_argument_is_invalid_params(wire):
    for name, words in (("nothing", "Unknown prompt"), ("chat", '"topic"')):
        reply = wire.rpc("prompts/get", {"name": name})
        assert reply.code == -32602 and words in reply.complaint


def test_completion_offers_an_enum_or_the_handlers_choices_up_to_100(wire):
    chat, lines = {"type": "ref/prompt", "name": "chat"}, {"type": "ref/resource", "uri": "lines:///{count}"}
    assert complete(wire, chat, "tone", "da").result["completion"]["values"] == ["Daft"]
    assert complete(wire, chat, "topic", "").result["completion"]["values"] == []
    many = complete(wire, lines, "count", "9").result["completion"]
    assert (len(many["values"]), many["total"], many["hasMore"]) == (100, 111, True)
    for ref, value in ((chat | {"name": "nothing"}, ""), (None, ""), ("chat", ""), (chat, 1)):
        assert complete(wire, ref, "tone", value).code == -32602


@pytest.mark.parametrize("method", ["tools/list", "prompts/list", "resources/templates/list"])
def test_pages_add_up_to_the_list_and_the_last_has_no_cursor(wire, method):
    whole = wire.rpc(method).result
    key = next(name for name, value in whole.items() if isinstance(value, list))
    wire.call("paginate", size=1)
    try:
        pages = [wire.rpc(method).result]
        while "nextCursor" in pages[-1]:
            pages.append(wire.rpc(method, {"cursor": pages[-1]["nextCursor"]}).result)
    finally:
        wire.call("paginate", size=200)
    assert [page[key] for page in pages] == [[entry] for entry in whole[key]]
    assert [wire.rpc(method, {"cursor": cursor}).code for cursor in ("", "nothing", 0, [])] == [-32602] * 4
