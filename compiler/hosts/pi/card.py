"""An office's card as the launcher reads it: line by line, and not as YAML."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...model.words import quote
from .facts import LAUNCHER

TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_ONE_LINE = (
    "write the tools on one line, as in `tools: read, bash`, with no brackets, quotes or comment"
)


class CardRefused(Exception):
    def __init__(self, code: str, cause: str, help: str, line: int = 1) -> None:
        super().__init__(cause)
        self.code = code
        self.help = help
        self.line = line


class Card(NamedTuple):
    """`lines` says on which line each field was last given."""

    fields: Mapping[str, str]
    lines: Mapping[str, int]
    tools: frozenset[str]


class Header(NamedTuple):
    text: str
    first_line: int


def card_text(data: bytes) -> str:
    try:
        return data.decode().replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise CardRefused("encoding", "it is not UTF-8 text", "save it as UTF-8") from None


def header(text: str) -> Header:
    """What lies between the first two runs of three dashes, wherever they are."""
    if text.startswith("\ufeff"):
        help = "save it as UTF-8 without a BOM"
        raise CardRefused("frontmatter", "it starts with a byte order mark", help)
    before, _, rest = text.partition("---")
    between, closing, _ = rest.partition("---")
    if not closing or before.strip():
        help = "start it with fields between two `---` lines"
        raise CardRefused("frontmatter", "it has no header", help)
    return Header(text=between, first_line=before.count("\n") + 1)


def parse_card(text: str) -> Card:
    head = header(text)
    fields = {}
    lines = {}
    for number, line in enumerate(head.text.splitlines(), head.first_line):
        key, colon, value = line.partition(":")
        if colon:
            fields[key.strip()] = value.strip().strip('"')
            lines[key.strip()] = number
    for key in LAUNCHER.card_keys:
        if not fields.get(key):
            raise _missing_field(key, head, lines)
    tools = _tools(fields["tools"], lines["tools"])
    return Card(fields=fields, lines=lines, tools=tools)


def _missing_field(key: str, head: Header, lines: Mapping[str, int]) -> CardRefused:
    code = f"missing-{key}"
    if not head.text.endswith("\n"):
        cause = f"`---` inside a value ends its header before `{key}`"
        last_line = head.first_line + head.text.count("\n")
        return CardRefused(code, cause, "remove those dashes", last_line)
    if key == "tools":
        help = _ONE_LINE
    else:
        help = f"add a `{key}:` line"
    return CardRefused(code, f"it has no value for `{key}`", help, lines.get(key, head.first_line))


def _tools(value: str, line: int) -> frozenset[str]:
    names = [name.strip() for name in value.split(",")]
    for name in names:
        if TOOL_NAME.fullmatch(name):
            continue
        if name:
            cause = f"{quote(name)} is not a tool name"
        else:
            cause = "its `tools` line has a stray comma"
        raise CardRefused("bad-tool-name", cause, _ONE_LINE, line)
    return frozenset(names)


def enabled_values(text: str) -> list[str]:
    values = re.findall(r"(?m)^enabled:(.*)$", header(text).text)
    return [value.strip(" \t") for value in values]


def added_by_launcher(card_tools: Iterable[str]) -> frozenset[str]:
    added = frozenset(LAUNCHER.always_added)
    if LAUNCHER.shell in card_tools:
        return added.union(LAUNCHER.added_with_shell)
    return added


def tools_flag(card_tools: frozenset[str]) -> tuple[str, ...]:
    """The `--tools` with which the launcher starts an office."""
    kept = card_tools.difference(LAUNCHER.added_with_shell)
    return tuple(sorted(kept | added_by_launcher(card_tools)))
