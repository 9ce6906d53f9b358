"""The parts of a session entry that `usage` reads. Each may be missing or of another type."""

import re
from collections.abc import Iterator
from typing import Any, TypedDict

from ...model.surface import Names
from ...sessions.lines import line_reader, whole_line

_WHOAMI = {"identity": "identidad_resuelta", "mode": "superficie_cb", "profile": "perfil_cb"}
_WORD = r"[\w-]{1,40}"


class _Named(TypedDict, total=False):
    type: Any
    id: Any
    name: Any
    status: Any
    error: Any


class _Nested(TypedDict, total=False):
    calls: list[_Named]
    complete: Any


class _Message(TypedDict, total=False):
    role: Any
    content: list[_Named] | str
    toolsAdded: list[_Named | str]
    toolsRemoved: list[_Named | str]
    toolCallId: Any
    toolName: Any
    isError: Any
    nestedCalls: _Nested
    usage: Any
    timestamp: Any


class _Entry(TypedDict, total=False):
    type: Any
    id: Any
    parentId: Any
    timestamp: Any
    message: _Message
    systemMessage: _Message


read_entry = line_reader(_Entry)


def as_text(value: Any) -> str | None:
    if type(value) is str:
        return value
    return None


def as_mapping(value: Any) -> dict[str, Any]:
    if type(value) is dict:
        return value
    return {}


def as_mappings(value: Any) -> Iterator[dict[str, Any]]:
    if type(value) is not list:
        return
    for item in value:
        if type(item) is dict:
            yield item


def tool_names(tools: Any) -> Names:
    """Each item is a name, or an object with one."""
    if type(tools) is not list:
        return frozenset()
    names = set()
    for item in tools:
        name = as_text(item) or as_text(as_mapping(item).get("name"))
        if name:
            names.add(name)
    return frozenset(names)


def is_not_there(tool: str, answer: Any) -> bool:
    """Whether this is Pi's answer to a call of a tool that the caller does not have. Nothing ran."""
    only_from_a_script = f"Tool {tool} is not available as a direct tool call"
    return answer == f"Tool {tool} not found" or str(answer).startswith(only_from_a_script)


def is_blocked(answer: Any) -> bool:
    """Whether this is the answer of amac's extension to a call that it has stopped."""
    return str(answer).startswith(("amac refused this call", "amac cannot judge", "amac: "))


def result_text(line: bytes) -> str:
    return _text_of(_whole_message(line)).strip()


def _whole_message(line: bytes) -> dict[str, Any]:
    return as_mapping(as_mapping(whole_line(line)).get("message"))


def _text_of(message: dict[str, Any]) -> str:
    blocks = as_mappings(message.get("content"))
    return as_text(message.get("content")) or "\n".join(str(block.get("text")) for block in blocks)


def whoami_result(line: bytes) -> dict[str, str]:
    """One word for each of three keys, and nothing else of the result."""
    message = _whole_message(line)
    text = _text_of(message)
    said = {}
    for what, key in _WHOAMI.items():
        if found := re.search(rf"(?m)^[ \t]*{key}[ \t]*:[ \t]*\(?({_WORD})", text):
            said[what] = found[1]
    details = as_mapping(message.get("details"))
    identity = as_text(details.get("identity"))
    if identity and re.fullmatch(_WORD, identity):
        said.setdefault("identity", identity)
    return said
