"""The many ways in which RFC 9112 lets one HTTP message be written."""

WORDS = (
    *(
        b"\r\n",
        b"\n",
        b"\r",
        b"\r\n\r\n",
        b" ",
        b"\t",
        b":",
        b";",
        b",",
        b"?",
        b"/",
        b"-1",
        b"0",
        b"ffffffff",
    ),
    *(b"9" * 30, b"0\r\n\r\n", b"HTTP/1.0", b"HEAD ", b"Content-Length: 5\r\n", b"Origin: null\r\n"),
    *(b"Transfer-Encoding: chunked\r\n", b"Expect: 100-continue\r\n", b"Connection: close\r\n"),
    *(b"Host: [\r\n", b"Mcp-Session-Id: \xff\r\n", b"MCP-Protocol-Version: 2026-07-28\r\n"),
)
# Most share a first letter and a length with a header that the server uses.
_OTHER_NAMES = ("Accept", "Cookie", "Hose", "Expert", "Orig-n", "Content-Lengtz", "Mcp-Nams", "Host-X", "x")
_OTHER_VALUES = ("", "a:b", "*/*", "Content-Length: 1", '"q" \t r', "caf\xe9", "chunked, close")


def message(generator, first_line, fields, body, chunks=True):
    """With `fields` in any order and letter case, among others, and `body` framed one way or the other."""
    fields = list(fields.items())
    if body is not None and chunks and generator.random() < 0.4:
        fields.append(("Transfer-Encoding", _any_case(generator, "chunked")))
        body = _chunked(generator, body)
    elif body is not None:
        fields += [("Content-Length", f"{len(body):0{generator.choice((1, 1, 7))}}")] * generator.choice(
            (1, 1, 2)
        )
    for _ in range(generator.randrange(4)):
        fields.append((generator.choice(_OTHER_NAMES), generator.choice(_OTHER_VALUES)))
    if generator.random() < 0.1:  # about as long as the server's buffer
        fields.append(("Cookie", "c" * generator.randrange(1005, 1025)))
    generator.shuffle(fields)
    lines = [first_line]
    for name, value in fields:
        before, after = generator.choice((" ", " ", " ", "", "  ", "\t")), generator.choice(("", "", " \t"))
        lines.append(f"{_any_case(generator, name)}:{before}{value}{after}")
    return generator.choice(("\r\n",) * 5 + ("\n",)).join([*lines, "", ""]).encode("latin-1") + (body or b"")


def _any_case(generator, word):
    return generator.choice((word, word, word.lower(), word.upper(), word.swapcase()))


def _chunked(generator, body):
    parts = []
    while True:
        size = min(len(body), generator.choice((1, 10, 16, 200, 1024, 3000)))
        digits = generator.choice((b"%x", b"%X", b"%04x")) % size
        parts.append(digits + generator.choice((b"", b"", b";a", b';a="b;c"')) + b"\r\n")
        if not size:
            return b"".join(parts) + generator.choice((b"", b"", b"A: 1\r\nB: 0\r\n")) + b"\r\n"
        parts.append(body[:size] + b"\r\n")
        body = body[size:]
