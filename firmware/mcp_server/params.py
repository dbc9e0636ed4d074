"""A parameter is declared once, and gives both its JSON Schema and its check."""

from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence, TypedDict, Unpack

    class ParamOptions(TypedDict, total=False):
        enum: Sequence[Any]
        aliases: dict[str, Any]
        items: "Param | str"
        properties: "Sequence[Param]"


class ToolError(Exception):
    """A failure that the caller should read as it is. It is not logged."""


class Param:
    """Required unless it has a `default`. `minimum` and `maximum` bound a number or a length."""

    # An option that is not given stays on the class, where it costs the instance no RAM.
    default: "Any" = ...
    minimum: "float | None" = None
    maximum: "float | None" = None
    enum: "Sequence[Any] | None" = None
    aliases: "dict[str, Any] | None" = None
    items: "Param | str | None" = None
    properties: "Sequence[Param] | None" = None

    def __init__(
        self,
        name: str,
        type: str,
        description: str = "",
        default: "Any" = ...,
        minimum: "float | None" = None,
        maximum: "float | None" = None,
        **options: "Unpack[ParamOptions]",
    ) -> None:
        self.name = name
        self.type = type
        self.description = description
        if default is not ...:
            self.default = default
        if minimum is not None:
            self.minimum = minimum
        if maximum is not None:
            self.maximum = maximum
        for option, value in options.items():
            setattr(self, option, value)

    def fits(self, value: "Any") -> bool:
        """Whether a string, number or boolean can go to the handler as it came."""
        wanted = self.type
        kind = type(value)
        if kind is str:
            fits = wanted == "string"
        elif kind is bool:
            return wanted == "boolean"
        else:
            # The bound is the ESP32's largest float. It keeps out inf, nan and endless integers.
            fits = (kind is int and wanted == "integer") or (wanted == "number" and kind in (int, float))
            fits = fits and -3.4e38 < value < 3.4e38
        if fits and self.enum:
            return value in self.enum
        return fits and self.spans(len(value) if kind is str else value)

    def spans(self, size: float) -> bool:
        return (self.minimum is None or size >= self.minimum) and (
            self.maximum is None or size <= self.maximum
        )


def check(params: "Sequence[Param]", given: "dict[str, Any]", path: str = "") -> "dict[str, Any]":
    """The handler's arguments, or ToolError. Their names are ours: a client's would be interned for good."""
    checked = {}
    unread = len(given)
    for param in params:
        value = given.get(param.name)
        if value is None and param.default is not ...:
            value = param.default
        else:
            unread -= 1
            if not param.fits(value):
                with borrow("mcp_server.conversion") as conversion:
                    conversion.refuse_unknown(params, given, path)
                    value = conversion.convert(param, value, path + param.name)
        checked[param.name] = value
    if unread:
        with borrow("mcp_server.conversion") as conversion:
            conversion.refuse_unknown(params, given, path)
    return checked
