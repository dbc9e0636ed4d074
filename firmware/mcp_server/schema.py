"""`Param` to JSON Schema, in keywords that mean the same in draft-07 and 2020-12."""

from collections import OrderedDict

from mcp_server.params import Param

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence


def of_object(params: "Sequence[Param]", nullable: bool = False) -> "dict[str, Any]":
    """`nullable` is for results, where a default of None goes out as null."""
    properties = OrderedDict()
    for param in params:
        properties[param.name] = _of_param(param, nullable)
    schema: dict[str, Any] = {"type": "object", "properties": properties}
    required = [param.name for param in params if param.default is ...]
    if required:
        schema["required"] = required
    return schema


def _of_param(param: Param, nullable: bool) -> "dict[str, Any]":
    kind = param.type
    schema: dict[str, Any] = (
        {"type": kind} if param.properties is None else of_object(param.properties, nullable)
    )
    if param.enum:
        schema["enum"] = param.enum
    if param.items:
        items = param.items
        schema["items"] = _of_param(items, nullable) if isinstance(items, Param) else {"type": items}
    measure = "Length" if kind == "string" else "Items" if kind == "array" else "imum"
    if param.minimum is not None:
        schema["min" + measure] = param.minimum
    if param.maximum is not None:
        schema["max" + measure] = param.maximum
    if param.default is None:
        if nullable:
            schema = {"anyOf": [schema, {"type": "null"}]}
    elif param.default is not ...:
        schema["default"] = param.default
    if param.description:
        schema["description"] = param.description
    return schema
