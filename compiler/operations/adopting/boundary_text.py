"""The lines of a drafted policy for `files`, `web` and `commands`, for helpers, and their tests."""

import json
import re
from collections.abc import Iterable, Iterator

from ...model.boundaries import BoundaryKey
from ...model.native import ANY
from ...policy.text import key_text
from ..auditing.spellings import example_line, spellings
from ..auditing.witnesses import example_path
from .carried_rules import Carried

_COMMENTS: dict[BoundaryKey, str] = {
    "files.hidden": "Neither read nor written, by any tool or command.",
    "files.read_only": "Read, but never written.",
    "web": "The only hosts that it may fetch from. It has no web search.",
    "commands.allow": "Run with nobody asked, as do commands that only read. All others ask.",
    "commands.trusted": "Run with nobody asked, even with code on their line.",
    "commands.ask": "A person agrees first, however they are spelt.",
    "commands.deny": "Never run, however they are spelt.",
}
_WIDTH = 100


def text_of(value: str) -> str:
    """A text as one item of a YAML list, in quotes unless it is plain."""
    if re.fullmatch(r"(\.?[A-Za-z_/]|~/|\./)[\w ./*=@+$-]*", value, re.ASCII):
        is_plain = (
            value.lower() not in (".inf", ".nan") and key_text(value.lower()) == value.lower()
        )
        if is_plain:
            return value
    return json.dumps(value, ensure_ascii=False)


def items_text(start: str, values: Iterable[str], indent: str) -> str:
    """A list in brackets, wrapped only between its items."""
    lines = [f"{start}["]
    for item in map(text_of, values):
        if len(lines[-1]) + len(item) >= _WIDTH and not lines[-1].endswith("["):
            lines[-1:] = [lines[-1].rstrip(), indent]
        lines[-1] += f"{item}, "
    return "\n".join(lines).removesuffix(", ") + "]"


def boundary_lines(carried: Carried) -> Iterator[str]:
    statements = carried.statements
    for section in ("files", "web", "commands"):
        keys = [key for key in _COMMENTS if key in statements and key.startswith(section)]
        if section == "commands" and (statements or carried.undecided):
            yield "    commands:"
            yield from _undecided(carried.undecided)
            if not keys:
                yield "      otherwise: ask"
        elif section == "files" and keys:
            yield "    files:"
        for key in keys:
            indent = "      " if "." in key else "    "
            yield f"{indent}# {_COMMENTS[key]}"
            yield items_text(f"{indent}{key.rpartition('.')[2]}: ", statements[key], f"{indent}  ")


def _undecided(commands: list[str]) -> Iterator[str]:
    if commands:
        yield "      # These ran with nobody asked, and can get round this role's other rules, so they"
        yield "      # now ask. To accept that risk for some of them, list those here:"
        yield items_text("      # trusted: ", commands, "      #   ")


def boundary_tests(agent: str, carried: Carried) -> Iterator[str]:
    """A test of each key, with a spelling that a host's own rule would miss where there is one."""
    statements = carried.statements
    calls = [("read", example_path(path)) for path in statements.get("files.hidden", [])[:1]]
    calls += [("write", example_path(path)) for path in statements.get("files.read_only", [])[:1]]
    calls += [("fetch", "https://unlisted.invalid/")] * ("web" in statements)
    denied = [each for each in statements.get("commands.deny", []) if ANY not in each]
    others = [other.line for each in denied for other in spellings(example_line(each))]
    calls += [("run", line) for line in (others or denied)[:1]]
    for does, target in calls:
        yield f"  - {{agent: {key_text(agent)}, {does}: {text_of(target)}, is: refused}}"
