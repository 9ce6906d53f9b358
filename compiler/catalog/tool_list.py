"""A server's tool definitions: a `tools/list` result, the whole reply, or the adapter's cache."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..formats.json_file import parse_json
from ..formats.text import decode, read_bytes, shown
from ..model import ids
from ..model.catalog import MAX_TOOLS, NEEDS_PERSON, READ_ONLY
from ..model.findings import BadInput, Finding, Location
from ..model.words import quote

MAX_LIST_BYTES = 32 * 1024 * 1024
# Of the file beside a catalog that keeps what its digests pin.
DEFINITIONS_SUFFIX = ".definitions.json"
# What a model is told about a tool. Icons and `_meta` change without the tool changing.
_PINNED = ("name", "title", "description", "inputSchema", "outputSchema", "annotations")
_PERSON_KEY = "anthropic/requiresUserInteraction"

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# An escaped backslash, a whole pair, or else half of one.
_ESCAPE = re.compile(r"(?i)(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}")

Definition = dict[str, Any]


def load_tool_list(path: Path) -> dict[str, Definition]:
    file = shown(path)
    text = decode(read_bytes(path, MAX_LIST_BYTES), file)
    document = parse_json(whole_characters(text), file)
    value, inside = document.data, []
    if isinstance(value, dict) and "result" in value:
        value, inside = value["result"], ["result"]
    if isinstance(value, list):
        return by_name(value, Location(file))
    if not isinstance(value, dict):
        value = {}

    if value.get("nextCursor") is not None:
        raise _unusable(
            "the list is incomplete: it still has a `nextCursor`",
            at=document.key_at(*inside, "nextCursor"),
            help="join every page into one list, or import from the server",
        )
    if isinstance(value.get("tools"), list):
        return by_name(value["tools"], Location(file))
    message = "the file has no `tools` list"
    if "error" in value:
        message = "the file is an error reply"
    raise _unusable(message, at=Location(file, 1), help="save the result of `tools/list`")


def by_name(tools: Iterable[Any], at: Location | None) -> dict[str, Definition]:
    help = "list the server's tools again, or report it to its makers"
    found: dict[str, Definition] = {}
    for number, tool in enumerate(tools, 1):
        if not isinstance(tool, dict) or not isinstance(tool.get("name"), str):
            raise _unusable(f"item {number} of the list is not a tool with a `name`", at, help)
        if tool["name"] in found:
            raise _unusable(f"the list has {quote(tool['name'])} twice", at, help)
        if number > MAX_TOOLS:
            raise _unusable(f"the list has more than {MAX_TOOLS:,} tools", at, help)
        found[tool["name"]] = tool
    return found


def _unusable(message: str, at: Location | None, help: str) -> BadInput:
    return BadInput(Finding(rule=ids.TOOL_LIST, message=message, at=at, help=help))


def whole_characters(json_text: str) -> str:
    """Put U+FFFD in place of half an emoji, which JavaScript leaves where it cuts a string."""
    if not _SURROGATE.search(json_text):
        return json_text
    return _ESCAPE.sub(lambda escape: escape[1] or r"\ufffd", json_text)


def pinned_part(definition: Definition) -> Definition:
    pinned = {key: definition[key] for key in _PINNED if definition.get(key) is not None}
    return dict(json.loads(json.dumps(pinned), parse_float=_as_javascript_writes))


def definition_digest(definition: Definition) -> str:
    return text_digest(json.dumps(pinned_part(definition), sort_keys=True, separators=(",", ":")))


def _as_javascript_writes(text: str) -> float:
    """Read 1.0 as 1, so that a list keeps its digests after passing through JavaScript."""
    number = float(text)
    if number.is_integer():
        return int(number)
    return number


def text_digest(text: str) -> str:
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def marks_of(definition: Definition) -> frozenset[str]:
    marks = set()
    if _inner(definition, "_meta", _PERSON_KEY) is True:
        marks.add(NEEDS_PERSON)
    if _inner(definition, "annotations", "readOnlyHint") is True:
        marks.add(READ_ONLY)
    return frozenset(marks)


def needs_task(definition: Definition) -> bool:
    """Whether its server refuses a plain call of it."""
    return bool(_inner(definition, "execution", "taskSupport") == "required")


def _inner(definition: Definition, section: str, key: str) -> Any:
    fields = definition.get(section)
    if isinstance(fields, dict):
        return fields.get(key)
    return None


def argument_names(definition: Definition) -> list[str]:
    properties = _inner(definition, "inputSchema", "properties")
    return sorted(properties) if isinstance(properties, dict) else []
