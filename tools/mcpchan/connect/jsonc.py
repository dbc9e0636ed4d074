"""Setting one member of a JSON file with comments, leaving every other character as it is."""

import json
import re
from collections.abc import Iterator
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/|\A\ufeff)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


def loads(text: str) -> Any:
    """A file with nothing but comments counts as `{}`. Raises JSONDecodeError, with the line."""
    plain = _plain(text)
    return json.loads(plain) if plain.strip() else {}


def with_member(text: str, section: str, name: str, value: object) -> str:
    """`text` with `[section][name]` set. The file, and its section if it has one, must be objects."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _plain(text).strip():
        text += f"{newline if text.strip(chr(0xFEFF)) else ''}{{}}{newline}"
    plain = _plain(text)
    indented = re.search(r'^([ \t]+)"', plain, re.MULTILINE)
    indent = indented[1] if indented else "  "

    def rendered(content: object, depth: int) -> str:
        return json.dumps(content, indent=indent, ensure_ascii=False).replace("\n", newline + indent * depth)

    def added(opening: int, key: str, content: object, depth: int) -> str:
        spans = [span for _, span in _members(plain, opening)]
        last = spans[-1][1] if spans else opening + 1
        closing = plain.index("}", last)
        tail = text[last:closing].rstrip()  # comments stay beside what they describe
        comma = "," if spans and "," not in _blanked(_COMMENT, tail) else ""
        line = f"{newline}{indent * depth}{json.dumps(key, ensure_ascii=False)}: {rendered(content, depth)}"
        return f"{text[:last]}{comma}{tail}{line}{newline}{indent * (depth - 1)}{text[closing:]}"

    root = plain.index("{")
    section_span = dict(_members(plain, root)).get(section)
    if not section_span:
        return added(root, section, {name: value}, 1)
    span = dict(_members(plain, section_span[0])).get(name)
    if not span:
        return added(section_span[0], name, value, 2)
    start, end = span
    comments = [match[1] for match in _COMMENT.finditer(text[start:end]) if match[1]]
    kept = "".join(f"{newline}{indent * 3}{comment}" for comment in comments)
    return text[:start] + rendered(value, 2).replace("{", "{" + kept, 1) + text[end:]


def _plain(text: str) -> str:
    """Strict JSON, with everything at the same offset."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: re.sub(r"[^\n]", " ", match[1]) if match[1] else match[0], text)


def _members(plain: str, opening: int) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each key of the object that opens there, with where its value starts and ends."""
    decoder = json.JSONDecoder()
    position = _next_value(plain, opening + 1)
    while plain[position] != "}":
        key, position = decoder.raw_decode(plain, position)
        start = _next_value(plain, position)
        end = decoder.raw_decode(plain, start)[1]
        yield key, (start, end)
        position = _next_value(plain, end)


def _next_value(plain: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(plain, position)
    return gap.end() if gap else position
