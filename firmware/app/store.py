"""What the robot keeps outside its release slots. A file is replaced whole or not at all."""

import json
import os

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FORMAT = const(1)
_ROOT = const("/mcpchan/")


def read(name: str) -> str:
    """Empty where there is no such file."""
    try:
        with open(_ROOT + name) as file:
            return file.read()
    except OSError:
        return ""


def write(name: str, text: str) -> None:
    with open(_ROOT + "part", "w") as file:
        file.write(text)
    os.rename(_ROOT + "part", _ROOT + name)


def load() -> "dict[str, Any]":
    try:
        settings = json.loads(read("settings.json"))
        if settings["format"] == _FORMAT:
            return settings
    except (ValueError, KeyError, TypeError):
        pass
    raise ValueError("settings.json is damaged or from a newer release: run mcpchan deploy")


def change(patch: "dict[str, Any]") -> None:
    """Merges `patch` into the settings. None empties a section, and within one removes a key."""
    settings = load()
    for section, values in patch.items():
        old = settings.get(section)
        settings[section] = {} if values is None and isinstance(old, dict) else _merged(old, values)
    write("settings.json", json.dumps(settings))


def _merged(old: "Any", new: "Any") -> "Any":
    if not isinstance(new, dict):
        return new
    table = old if isinstance(old, dict) else {}
    for key, value in new.items():
        if value is None:
            table.pop(key, None)
        else:
            table[key] = _merged(table.get(key), value)
    return table


def take_secrets(table: "dict[str, Any]") -> "list[str]":
    """Blanks the secrets in `table`, at any depth, and returns them."""
    secrets = []
    for key, value in table.items():
        if isinstance(value, dict):
            secrets += take_secrets(value)
        elif value and (key in ("token", "password") or key.endswith("key")):
            secrets.append(value)
            table[key] = "(hidden)"
    return secrets
