"""Edits a user's catalog, and keeps its comments, its order and every value that is not edited."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from ..formats.schema import schema
from ..formats.text import decode, saved_like
from ..formats.yaml_file import parse_yaml
from ..model import ids
from ..model.findings import BadInput, Finding, Location

_NEW = """\
# A tool with no `access` is unreviewed, and nothing grants it. Review them with
#   amac catalog classify {name} SELECTOR... --access agent|leader|admin
# Check the proposals too: `effect`, and the arguments under `paths`, `urls` and `roots`.
version: 1
catalog: {name}
kind: server
"""
_FIELD_ORDER = (
    *("access", "changed", "effect", "paths", "urls", "roots", "summary", "reaches"),
    *("arguments", "marks", "client_side", "gone", "size", "listed_size", "digest"),
)
_USUAL_TYPES = yaml.resolver.Resolver()


class _EveryScalarIsText(VersionedResolver):
    """Stops the library from reading `True` or `+34` as values, which it would spell its own way."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and value:
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)


class CatalogFile:
    """Makes each edit twice: in the file's layout, and in the plain data that it must read as."""

    def __init__(self, data: bytes | None, name: str, file: str) -> None:
        self._data, self._file = data or b"", file
        text = decode(data, file).replace("\r\n", "\n") if data else _NEW.format(name=name)
        self._meaning = self._read(text)
        self._yaml = YAML()
        self._yaml.Resolver = _EveryScalarIsText
        self._yaml.preserve_quotes, self._yaml.width = True, 1_000_000
        step = len(indented[1]) if (indented := re.search(r"(?m)^( +)[^\s#-]", text)) else 2
        self._yaml.indent(mapping=step, sequence=step + 2, offset=step)
        # The library drops comments that stand before a leading `---`.
        start = re.match(r"(?:[ \t]*(?:#.*)?\n)*---[ \t]*(?:#.*)?\n", text)
        self._preamble = start[0] if start else ""
        try:
            self._root = self._yaml.load(re.sub(r"(?m)^---\s*\Z", "", text[len(self._preamble) :]))
        except YAMLError:
            raise self._cannot_edit() from None
        tools = self._root.get("tools")
        entries = tools.values() if isinstance(tools, dict) else ()
        # An entry with an alias belongs to several tools, and is copied before it is edited.
        self._uses_of_entry = Counter(map(id, entries))

    def fields_of(self, local: str) -> Mapping[str, Any]:
        """What the file writes about a tool."""
        return (self._meaning.get("tools") or {}).get(local) or {}

    def set(self, key: str, value: Any) -> None:
        self._meaning[key] = deepcopy(value)
        if key in self._root or "tools" not in self._root:
            self._root[key] = _as_written(value)
        else:
            self._root.insert(list(self._root).index("tools"), key, _as_written(value))

    def update_server(self, settings: Mapping[str, Any]) -> None:
        """A value of None removes the setting."""
        if not self._meaning.get("server"):
            self.set("server", {})
        for key, value in settings.items():
            if value is None:
                self._meaning["server"].pop(key, None)
                self._root["server"].pop(key, None)
            elif self._meaning["server"].get(key) != value:
                self._meaning["server"][key] = value
                self._root["server"][key] = _as_written(value)

    def update_tool(self, local: str, fields: Mapping[str, Any]) -> None:
        """A value of None removes the field."""
        before = self.fields_of(local)
        entry = self._own_entry(local)
        meaning = self._meaning["tools"][local] = dict(before)
        for field, value in fields.items():
            if value is None:
                meaning.pop(field, None)
                entry.pop(field, None)
            elif before.get(field) != value:
                meaning[field] = value
                written = _as_written(value)
                if isinstance(written, CommentedSeq):
                    written.fa.set_flow_style()
                if field in entry:
                    entry[field] = written
                else:
                    entry.insert(_position(entry, field), field, written)

    def to_bytes(self) -> bytes:
        """Raises if the text would read as anything but the old content with the edits."""
        stream = io.StringIO()
        self._yaml.dump(self._root, stream)
        text = self._preamble + stream.getvalue()
        with suppress(BadInput):
            if self._read(text) == self._meaning:
                return saved_like(self._data, text.encode())
        raise self._cannot_edit()

    def _own_entry(self, local: str) -> Any:
        if not self._meaning.get("tools"):
            self.set("tools", {})
        tools = self._root["tools"]
        entry = tools.get(local)
        if not isinstance(entry, dict):
            tools[_as_written(local)] = CommentedMap()
        elif self._uses_of_entry[id(entry)] > 1:
            self._uses_of_entry[id(entry)] -= 1
            tools[local] = CommentedMap(entry.items())
        return tools[local]

    def _read(self, text: str) -> Any:
        return parse_yaml(text.encode(), self._file, schema("catalog"), findings=[]).data

    def _cannot_edit(self) -> BadInput:
        message = "the catalog cannot be edited without changing something else in it"
        help = "put unusual names and values in quotes, on one line, or edit it by hand"
        return BadInput(
            Finding(rule=ids.SYNTAX, message=message, at=Location(self._file), help=help)
        )


def _position(entry: Mapping[str, Any], field: str) -> int:
    return sum(_FIELD_ORDER.index(each) < _FIELD_ORDER.index(field) for each in entry)


def _as_written(value: Any) -> Any:
    """Turn new data into text, in quotes where a YAML reader could take it for another type."""
    if isinstance(value, Mapping):
        return CommentedMap((_as_written(key), _as_written(value[key])) for key in value)
    if isinstance(value, list):
        return CommentedSeq(map(_as_written, value))
    if not isinstance(value, str):
        return str(value).lower()
    tag = _USUAL_TYPES.resolve(yaml.ScalarNode, value, (True, False))  # type: ignore[no-untyped-call]
    return value if tag == _USUAL_TYPES.DEFAULT_SCALAR_TAG else SingleQuotedScalarString(value)
