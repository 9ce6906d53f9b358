"""Edits a user's catalog and keeps their comments and order."""

import io
import re
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError

from ..formats.text import decode, saved_like
from ..model import ids
from ..model.findings import BadInput, Finding, Location

_NEW = """\
# A tool with no `access` is unreviewed, and nothing grants it. Review them with
#   amac catalog classify {name} SELECTOR... --access agent|leader|admin
# Effects were suggested by the server's own annotations: check them too.
version: 1
catalog: {name}
kind: server
"""


class CatalogFile:
    def __init__(self, data: bytes | None, name: str, file: str) -> None:
        self._data = data or b""
        text = _NEW.format(name=name)
        if data:
            text = decode(data, file).replace("\r\n", "\n")
        self._yaml = yaml = YAML()
        yaml.preserve_quotes, yaml.width = True, 4096
        step = len(indented[1]) if (indented := re.search(r"(?m)^( +)[^\s#-]", text)) else 2
        yaml.indent(mapping=step, sequence=step + 2, offset=step)
        # The library drops comments that stand before a leading `---`.
        start = re.match(r"(?:[ \t]*(?:#.*)?\n)*---[ \t]*(?:#.*)?\n", text)
        self._preamble = start[0] if start else ""
        try:
            self._root = yaml.load(re.sub(r"(?m)^---\s*\Z", "", text[len(self._preamble) :]))
        except YAMLError:
            message = "the catalog cannot be edited without losing its layout"
            raise BadInput(
                Finding(
                    rule=ids.SYNTAX,
                    message=message,
                    at=Location(file),
                    help="quote unusual names, or edit it by hand",
                )
            ) from None

    def set(self, key: str, value: Any) -> None:
        if key in self._root or "tools" not in self._root:
            self._root[key] = value
        else:
            self._root.insert(list(self._root).index("tools"), key, value)

    def update_server(self, settings: Mapping[str, Any]) -> None:
        """A value of None removes the setting."""
        if not self._root.get("server"):
            self.set("server", CommentedMap())
        server = self._root["server"]
        for key, value in settings.items():
            if value is None:
                server.pop(key, None)
            elif server.get(key) != value:
                server[key] = value

    def update_tool(self, local: str, fields: Mapping[str, Any]) -> None:
        """A value of None removes the field."""
        if self._root.get("tools") is None:
            self._root["tools"] = CommentedMap()
        tools = self._root["tools"]
        if not tools:
            tools.fa.set_block_style()
        key = local
        if local not in tools:
            key = next((each for each in tools if _spelling(each) == local), local)
        entry = tools.get(key)
        if entry is None:
            entry = tools[key] = CommentedMap()
        elif sum(each is entry for each in tools.values()) > 1:
            # An alias: what is said of this tool must not be said of the others.
            entry = tools[key] = CommentedMap(entry.items())
        for field, value in fields.items():
            if isinstance(value, list):
                value = CommentedSeq(value)
                value.fa.set_flow_style()
            if value is None:
                entry.pop(field, None)
            elif field in entry:
                entry[field] = value
            else:
                entry.insert(_place(entry, field), field, value)

    def to_bytes(self) -> bytes:
        stream = io.StringIO()
        self._yaml.dump(self._root, stream)
        return saved_like(self._data, (self._preamble + stream.getvalue()).encode())


def _place(entry: Mapping[str, Any], field: str) -> int:
    order = (
        "access",
        "effect",
        "summary",
        "reaches",
        "arguments",
        "marks",
        "gone",
        "size",
        "listed_size",
        "digest",
    )
    return sum(order.index(each) < order.index(field) for each in entry)


def _spelling(key: Any) -> str:
    """A key that the library took for a number, a boolean or null, as it was typed."""
    if isinstance(key, str):
        return key
    if key is None:
        return "null"
    return str(key).lower()
