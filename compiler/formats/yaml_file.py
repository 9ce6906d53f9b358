"""A YAML file as plain data, typed by its schema.

YAML would make `no` a boolean and `2024` a number wherever they stand. Here a scalar is text
unless the schema asks for something else at that place.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..model.findings import Finding
from .document import Document
from .text import decode
from .yaml_tree import Node, Tree

_INTEGER = re.compile(r"-?[0-9]{1,15}(\.0+)?")
_DECIMAL = re.compile(r"-?[0-9]{1,15}\.[0-9]+")
_JSON_SCALAR = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)---[ \t]*(\n|\Z)", re.DOTALL)
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_ANYTHING: Mapping[str, Any] = {}


def parse_yaml(
    data: bytes, file: str, schema: Mapping[str, Any], findings: list[Finding]
) -> Document:
    tree = Tree(decode(data, file), file, findings)
    return Document(data=_plain(tree.root, schema), locate=tree.locate)


def _plain(node: Node, schema: Mapping[str, Any]) -> Any:
    value = node.value
    if schema.get("x-typed-as-written"):
        return _as_written(node)
    if type(value) is list:
        items = schema.get("items", _ANYTHING)
        return [_plain(item, items) for item in value]
    if type(value) is dict:
        known = schema.get("properties", _ANYTHING)
        others = schema.get("additionalProperties") or _ANYTHING
        return {key: _plain(item, known.get(key, others)) for key, item in value.items()}
    if node.event.style:  # In quotes, or a block of text.
        return value
    if value in ("", "~"):
        return None
    types = schema.get("type", "")
    if value in ("null", "Null", "NULL") and not schema.get("x-null-is-a-name"):
        if "null" in types or None in schema.get("enum", ()):
            return None
        return value
    if types in ("integer", "number") and _INTEGER.fullmatch(value):
        return int(float(value))
    if types == "number" and _DECIMAL.fullmatch(value):
        return float(value)
    if types == "boolean":
        return _BOOLEANS.get(value.lower(), value)
    return value


def _as_written(node: Node) -> Any:
    """For values of any type, such as a call's arguments. What JSON would not read is text."""
    value = node.value
    if type(value) is list:
        return [_as_written(item) for item in value]
    if type(value) is dict:
        return {key: _as_written(item) for key, item in value.items()}
    if node.event.style:
        return value
    if _JSON_SCALAR.fullmatch(value):
        return json.loads(value)
    return value or None


def front_matter(text: str) -> str | None:
    """What stands between the two `---` lines at the top of a Markdown file."""
    found = _FRONT_MATTER.match(text.replace("\r\n", "\n").replace("\r", "\n"))
    if found is None:
        return None
    return found[1]
