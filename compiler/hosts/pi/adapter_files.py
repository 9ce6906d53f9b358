"""herramientas.json and cerebro-surface.json, accepted exactly where the adapter accepts them.

The adapter is JavaScript, and its ideas of length and blankness are not JSON Schema's, so
these two are checked here. The tests hold the published schemas to the same vectors.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ...formats.document import Document, Step
from ...formats.json_file import parse_json
from ...formats.text import not_utf8
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.words import nearest, quote
from .facts import ADAPTER

JS_SPACE = (
    "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
    "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
)
MAX_LINE = 120
TOOL_NAME = re.compile(r"[a-z][a-z0-9_]*")
_GROUP = re.compile(r"[a-z][a-z0-9_-]{0,40}")
_MOST_FAULTS = 50
_Faults = Iterator[Finding]


class Herramientas(NamedTuple):
    """`base` is None for `"*"`."""

    base: frozenset[str] | None
    groups: Mapping[str, frozenset[str]]
    lines: Mapping[str, str]

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(self.base or (), *self.groups.values())


def line_fault(line: str) -> str | None:
    if not line.strip(JS_SPACE):
        return "is blank"
    if "\n" in line:
        return "has a line break"
    units = len(line.encode("utf-16-le", "surrogatepass")) // 2
    if units > MAX_LINE:
        return f"is {units} UTF-16 units long, and the limit is {MAX_LINE}"
    return None


def load_herramientas(data: bytes, file: str) -> Herramientas:
    value = _checked(data, file, _herramientas_faults)
    base = None
    if value["base"] != "*":
        base = frozenset(value["base"])
    groups = {}
    lines = {}
    for name, group in value["grupos"].items():
        groups[name] = frozenset(group["tools"])
        lines[name] = group["linea"]
    return Herramientas(base=base, groups=groups, lines=lines)


def load_flag(data: bytes, file: str) -> str:
    """The profile that the flag selects."""
    flag = _checked(data, file, _flag_faults)
    return str(flag.get("perfil", "subagente"))


def _checked(data: bytes, file: str, faults: Callable[[Document], _Faults]) -> Any:
    # Node puts U+FFFD for bytes that are not UTF-8, and keeps a BOM, which is not JSON.
    text = data.decode(errors="replace")
    if "\0" in text:
        raise BadInput(not_utf8(Location(file=file, line=1)))
    document = parse_json(text, file)
    if found := list(islice(faults(document), _MOST_FAULTS)):
        raise BadInput(*found)
    return document.data


def _herramientas_faults(document: Document) -> _Faults:
    value = document.data
    yield from _key_faults(document, value, path=(), required=["base", "grupos"])
    if not isinstance(value, dict):
        return
    if value.get("base", "*") != "*":
        yield from _tool_list_faults(document, value["base"], path=("base",))
    groups = value.get("grupos", {})
    if not isinstance(groups, dict):
        yield _fault("`grupos` is not a JSON object", document.at("grupos"), "write `{}` for none")
        return
    for name, group in groups.items():
        yield from _group_faults(document, name, group)


def _group_faults(document: Document, name: str, group: Any) -> _Faults:
    path = ("grupos", name)
    if not _GROUP.fullmatch(name):
        yield _fault(
            f"{quote(name)} is not a valid group name",
            document.key_at(*path),
            "use up to 41 lower-case letters, digits, `_` and `-`",
        )
    yield from _key_faults(document, group, path=path, required=["linea", "tools"])
    if not isinstance(group, dict):
        return
    if "tools" in group:
        yield from _tool_list_faults(document, group["tools"], path=(*path, "tools"))
    if "linea" not in group:
        return
    if isinstance(group["linea"], str):
        fault = line_fault(group["linea"])
    else:
        fault = "is not text"
    if fault:
        yield _fault(f"`linea` {fault}", document.at(*path, "linea"), "write one short line")


def _flag_faults(document: Document) -> _Faults:
    value = document.data
    yield from _key_faults(document, value, path=(), required=["mode"], optional=["perfil"])
    if not isinstance(value, dict):
        return
    choices_of = {"mode": ["ama", "code"], "perfil": list(ADAPTER.core)}
    for key, choices in choices_of.items():
        if key in value and value[key] not in choices:
            yield _fault(
                f"`{key}` cannot be {quote(value[key])}",
                document.at(key),
                nearest(str(value[key]), choices, f"use `{choices[0]}`"),
            )


def _key_faults(
    document: Document,
    value: Any,
    path: Sequence[Step],
    required: Sequence[str],
    optional: Sequence[str] = (),
) -> _Faults:
    if not isinstance(value, dict):
        subject = quote(path[-1]) if path else "the file"
        yield _fault(f"{subject} is not a JSON object", document.at(*path), "write one in braces")
        return
    known = [*required, *optional]
    for key in value:
        if key not in known:
            yield Finding(
                rule=ids.UNKNOWN_KEY,
                message=f"unknown key {quote(key)}",
                at=document.key_at(*path, key),
                help=nearest(key, known, "remove it"),
            )
    for key in required:
        if key not in value:
            message = f"key `{key}` is missing"
            yield _fault(message, document.at(*path), "add it")


def _tool_list_faults(document: Document, value: Any, path: Sequence[Step]) -> _Faults:
    if not isinstance(value, list) or not value:
        yield _fault(
            f"{quote(path[-1])} is not a list of at least one name",
            document.at(*path),
            "list the tools in brackets",
        )
        return
    for index, name in enumerate(value):
        if not isinstance(name, str) or not TOOL_NAME.fullmatch(name):
            yield _fault(
                f"{quote(name)} is not a valid tool name",
                document.at(*path, index),
                "use lower-case letters, digits and `_`; globs are not read",
            )


def _fault(message: str, at: Location, help: str | None) -> Finding:
    return Finding(rule=ids.SCHEMA, message=message, at=at, help=help)
