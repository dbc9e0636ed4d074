"""Arguments that do not fit as they came: forms that models send, arrays and objects, and mistakes."""

from mcp_server.params import Param, ToolError, check
from mcp_server.port import const, dumps
from mcp_server.rpc import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

_SHOWN = const(60)


def refuse_unknown(params: "Sequence[Param]", given: "dict[Any, Any]", path: str) -> None:
    names = [param.name for param in params]
    for name, value in given.items():
        if name not in names and value is not None and not str(name).startswith("_"):
            known = "the arguments are " + ", ".join(names) if names else "there are no arguments"
            raise ToolError(f"Unknown argument {_show(path + str(name))}: {known}")


def convert(param: Param, given: "Any", path: str) -> "Any":
    if given is None:
        raise ToolError(f'Missing argument "{path}": give {_expected(param)}')
    value = _reading(param, given)
    if param.fits(value):
        return value
    if param.type == "array" and isinstance(value, (list, tuple)):
        if not param.spans(len(value)):
            raise ToolError(f'Argument "{path}" must be {_expected(param)}, not {len(value)}')
        item = param.items if isinstance(param.items, Param) else Param("", str(param.items))
        return [
            each if item.fits(each) else convert(item, each, f"{path}[{index}]")
            for index, each in enumerate(value)
        ]
    if param.type == "object" and isinstance(value, dict):
        if param.properties is not None:
            return check(param.properties, value, path + ".")
        if _finite(value):
            return value
        raise ToolError(f'Argument "{path}" holds a number that is too large')
    too_long = param.type == "string" and not param.enum and isinstance(value, str)
    got = len(value) if too_long else _show(given)
    raise ToolError(f'Argument "{path}" must be {_expected(param)}, not {got}')


def _reading(param: Param, value: "Any") -> "Any":
    """What the sender meant, where that is beyond doubt."""
    if param.type == "string":
        if param.enum and isinstance(value, str):
            word = value.strip().lower()
            for choice in param.enum:
                if choice.lower() == word:
                    return choice
            return (param.aliases or {}).get(word, value)
        # A float is left alone: 1.10 would come out as "1.1".
        return str(value) if type(value) is int and abs(value) < 1 << 64 else value
    if isinstance(value, str):
        text = value.strip()
        if param.type == "boolean":
            text = text.lower()
        elif text.startswith("+"):
            text = text[1:]
        if text[:1] in (",", ":"):  # MicroPython's json skips these, and would read ",5" as 5
            return value
        try:
            value = parse(text.encode())
        except ValueError:
            return value
    if param.type == "integer" and isinstance(value, float) and abs(value) < 1e15 and value == int(value):
        return int(value)
    return value


def _finite(value: "Any") -> bool:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, (dict, list)):
            waiting.extend(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, (int, float)) and not abs(value) < 3.4e38:
            return False
    return True


def _expected(param: Param) -> str:
    if param.enum:
        return "one of " + ", ".join(str(choice) for choice in param.enum)
    noun = ("an " if param.type[0] in "aio" else "a ") + param.type
    low, high = param.minimum, param.maximum
    if low is None and high is None:
        return noun
    span = f"at most {high}" if low is None else f"at least {low}" if high is None else f"{low} to {high}"
    unit = {"string": " characters", "array": " items"}.get(param.type, "")
    return f"{noun} of {span}{unit}"


def _show(value: "Any") -> str:
    if isinstance(value, (dict, list)):
        return "an object" if isinstance(value, dict) else "an array"
    if isinstance(value, str):
        return dumps(value if len(value) <= _SHOWN else value[:_SHOWN] + "...")
    return dumps(value) if _finite(value) else "a number that large"
