"""Sets and removes keys in TOML text, with tomlkit, and keeps the comments around them."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def with_member(text: str, path: Sequence[str], value: Any) -> str:
    """The text with a value at the path. The table that is to hold it must be there."""
    present = _table_at(tomllib.loads(text), path[:-1]).get(path[-1])
    document = tomlkit.parse(text)
    parent = _table_at(document, path[:-1])
    if isinstance(value, dict) and present is not None and not isinstance(present, dict):
        # On the line of the value that it replaces.
        value = _inline(value)
    if not isinstance(value, dict) or path[-1] in parent or isinstance(parent, InlineTable):
        parent[path[-1]] = value
        return document.as_string()
    # A new table goes last. Anywhere else, the plain or dotted keys below it would fall into it.
    for key in reversed(path):
        value = {key: value}
    if text and not text.endswith("\n"):
        text += "\n"
    return text + ("\n" if text else "") + tomlkit.dumps(value)


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table


def without_member(text: str, path: Sequence[str]) -> str:
    """The text without the path. A table goes key by key, or tomlkit would take the next comment."""
    value = _table_at(tomllib.loads(text), path)
    if isinstance(value, dict):
        for key in value:
            text = without_member(text, [*path, key])
        name = r"\s*\.\s*".join(f"[\"']?{re.escape(key)}[\"']?" for key in path)
        text = re.sub(rf"(?m)(^\n)?^[ \t]*\[\s*{name}\s*\][ \t]*(\n|\Z|(?=#))", "", text)
    document = tomlkit.parse(text)
    parent = _table_at(document, path[:-1])
    if path[-1] in parent:
        del parent[path[-1]]
    return document.as_string()


def _table_at(document: Any, path: Sequence[str]) -> Any:
    """The table at the path, or an empty one if it had no header and has lost its last key."""
    for key in path:
        document = document.get(key, {})
    return document
