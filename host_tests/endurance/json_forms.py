"""JSON values, tool arguments and MCP messages, from the sensible to the absurd."""

import json

from support.wire import META, MODERN

WORDS = (
    *(b'"', b"\\", b"\\\\", b'\\"', b"\\u", b"\\u00", b"\\u0000", b"\\ud83d", b"\\uDE00", b"\\uDBFF\\uDFFF"),
    *(b"[", b"]", b"{", b"}", b",", b":", b"[" * 17, b"{}," * 130, b"null", b"true", b"-", b".", b"e999"),
    *(b"NaN", b"9" * 400, b"\n", b"\xef\xbb\xbf", b"\xed\xa0\xbd\xed\xb8\x80", "あ".encode()),
)
_LETTERS = 'aZ09 ud"\\/[{}]:,%#\n\t\0\x7f\xe9\u07ff\u0800あ漢\ud7ff\ue000\uffff😀\U0010ffff\ud83d\ude00'
_SCALARS = (None, True, False, 0, 1, -1, 7, 100, 101, 2**30, 2**31, -(2**63), 10**19, 10**40)
_FLOATS = (0.5, -0.0, 3.0, 1e-40, 1e15, 3.4e38, -1e39, 1e308)
_TEXTS = (
    *("", " ", "5", "+5", " 1e2 ", "1e999", "nan", "５", "TRUE", "null", "[1,2,3]", '{"x":1}', "[" * 40, '"'),
    *("red", "#ff00", "#00ff7f", "beep", "C5:30 R:30", "C5:-1", "H9", "C5:" + "9" * 30, "Yes", "a:b"),
)
_METHODS = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"elicitation": {"url": {}}}},
    "ping": {},
    "server/discover": {},
    "tools/list": {"cursor": "stop"},
    "tools/call": {"name": "hello_world", "arguments": {"name": "あ"}},
    "prompts/list": {},
    "prompts/get": {"name": "chat", "arguments": {"topic": "tea"}},
    "resources/list": {},
    "resources/templates/list": {},
    "resources/read": {"uri": "robot://status"},
    "resources/subscribe": {"uri": "robot://status"},
    "resources/unsubscribe": {"uri": "robot://status"},
    "completion/complete": {
        "ref": {"type": "ref/resource", "uri": "robot://status"},
        "argument": {"name": "a", "value": ""},
    },
    "logging/setLevel": {"level": "info"},
    "subscriptions/listen": {"notifications": {}},
    "notifications/cancelled": {"requestId": 1},
}


def text(generator):
    size = generator.choice((1, 2, 3, 5, 12, 12, 70, 301))
    return "".join(generator.choices(_LETTERS, k=size))


def value(generator, depth=3, floats=True):
    match generator.randrange(7):
        case 0 if depth:
            return [value(generator, depth - 1, floats) for _ in range(generator.randrange(4))]
        case 1 if depth:
            names = [text(generator)[:5] for _ in range(generator.randrange(4))]
            return {name: value(generator, depth - 1, floats) for name in names}
        case 2 | 3:
            return generator.choice(_SCALARS + _FLOATS * floats)
        case 4:
            return generator.choice(_TEXTS)
    return text(generator)


def written(generator, given):
    """As any client might write it. Half a surrogate pair can only be escaped."""
    layout = generator.choice(({}, {"separators": (",", ":")}, {"indent": 1}))
    return json.dumps(given, ensure_ascii=generator.random() < 0.3, **layout).encode(
        errors="backslashreplace"
    )


def near(generator, schema):
    """A value that mostly fits `schema`, or just fails to."""
    if generator.random() < 0.12:
        return value(generator, 2)
    if "enum" in schema:
        choice = generator.choice(schema["enum"])
        return generator.choice((choice, choice, f" {choice}".upper()))
    match schema["type"]:
        case "object":
            fields = schema.get("properties", {})
            names = [
                name for name in fields if name in schema.get("required", ()) or generator.random() < 0.4
            ]
            unknown = {text(generator): value(generator, 1)} if generator.random() < 0.1 else {}
            return {name: near(generator, fields[name]) for name in names} | unknown
        case "array":
            return [near(generator, schema["items"]) for _ in range(generator.choice((0, 1, 1, 2, 3, 3, 13)))]
        case "string":
            return generator.choice((text(generator), generator.choice(_TEXTS)))
        case "boolean":
            return generator.choice((True, False, "False"))
    number = schema.get(generator.choice(("minimum", "maximum")), 0) + generator.choice((0, 0, 1, -1, 0.5))
    return generator.choice((number, number, str(number), generator.choice(_FLOATS)))


def message(generator):
    """A message of either era with some members spoilt, or a batch, and the headers that go with it."""
    method = generator.choice(list(_METHODS))
    params, headers = dict(_METHODS[method]), {}
    if generator.random() < 0.4:
        params["_meta"] = {META + "protocolVersion": MODERN, META + "clientCapabilities": {}}
        params["_meta"] |= generator.choice(({}, {META + "logLevel": "info"}, {"progressToken": 1}))
        name = params.get("name") or params.get("uri")
        headers = {"MCP-Protocol-Version": MODERN, "Mcp-Method": method, "Mcp-Name": name}
    elif generator.random() < 0.5:
        nonce = "f" * generator.choice((24, 24, 900))
        headers = {"Mcp-Session-Id": f"2025-03-26.e.{generator.randrange(99)}{nonce}"}
    whole = _spoilt(generator, {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    if generator.random() < 0.1:
        whole = [whole, *(message(generator)[0] for _ in range(generator.randrange(3)))]
    return whole, headers


def _spoilt(generator, table):
    spoilt = {}
    for name, member in table.items():
        if (luck := generator.random()) < 0.1:
            spoilt[name] = value(generator, 2)
        elif luck > 0.13:
            spoilt[name] = _spoilt(generator, member) if isinstance(member, dict) else member
    return spoilt
