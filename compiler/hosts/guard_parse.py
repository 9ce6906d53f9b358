"""guard.json in, boundaries out. It shares no code with the writer.

The guard obeys a rule's compiled form, and the proof reads its text. So a rule counts only if the
two agree.
"""

import json
import shlex
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

import msgspec

from ..catalog.more_commands import command_table
from ..enforce.files import Pattern
from ..enforce.guard_file import Rules
from ..enforce.shell.rules import CommandRule
from ..model.boundaries import Boundary, BoundaryKey
from ..model.catalog import Toolbox
from ..model.host_tools import SHELL
from ..model.words import quote

PROJECT = "<project>"


class GuardRules(NamedTuple):
    """One role's part. With `calls`, it may call only those tools of servers, each `SERVER/TOOL`."""

    boundaries: tuple[Boundary, ...]
    tools: Mapping[str, str]
    calls: Mapping[str, str] | None


class GuardText(NamedTuple):
    data: bytes
    body: str
    rules: GuardRules
    helpers: Mapping[str, GuardRules]


class _File(msgspec.Struct):
    format_version: Literal[1]
    body: str
    rules: Rules
    catalog: object
    helpers: dict[str, Rules] = {}


@lru_cache(maxsize=256)
def parse_guard(data: bytes, toolbox: Toolbox) -> GuardText:
    """Raises ValueError, with the cause, if the guard would not do what the file seems to say."""
    file = msgspec.convert(json.loads(data), _File)
    text = GuardText(
        data=data,
        body=file.body,
        rules=_rules(file.rules, toolbox),
        helpers={name: _rules(rules, toolbox) for name, rules in file.helpers.items()},
    )
    keys = {each.key for rules in (text.rules, *text.helpers.values()) for each in rules.boundaries}
    judges_lines = keys - {"own"} and text.rules.tools.get(SHELL) != "deny"
    if judges_lines and file.catalog != command_table(toolbox).for_guard():
        raise ValueError("it describes commands otherwise than the catalogs do")
    return text


def _rules(rules: Rules, toolbox: Toolbox) -> GuardRules:
    boundaries = [*_files(rules), *_commands(rules, toolbox)]
    boundaries += [Boundary("web", tuple(hosts)) for hosts in rules.get("web", [])]
    return GuardRules(tuple(boundaries), rules.get("tools", {}), rules.get("calls"))


def _files(rules: Rules) -> Iterator[Boundary]:
    files = rules.get("files", {})
    lists: dict[BoundaryKey, list[list[Pattern]]] = {
        "files.hidden": [files["hidden"]] if "hidden" in files else [],
        "files.read_only": [files["read_only"]] if "read_only" in files else [],
        "files.read": files.get("read", []),
        "files.write": files.get("write", []),
        "own": [files["own"]] if "own" in files else [],
    }
    for key, its_lists in lists.items():
        for patterns in its_lists:
            for pattern in patterns:
                if pattern != _compiled(pattern["text"]):
                    raise ValueError(f"{quote(pattern['text'])} does not match what it says")
            yield Boundary(key, tuple(pattern["text"] for pattern in patterns))


@lru_cache(maxsize=4096)
def _compiled(text: str) -> dict[str, str]:
    from pathspec import GitIgnoreSpec

    start, slash, rest = text.partition("/")
    root, line = ".", text
    if slash and start in ("~", ".", PROJECT):
        root, line = start, f"/{rest}"
    elif text.startswith("//"):
        root, line = "/", rest
    while start == PROJECT and line.startswith("/../"):
        root, line = f"{root}/..", line.removeprefix("/..")
    if line in ("/", "."):
        return {"text": text, "root": root, "regex": ""}
    found = [each.regex for each in GitIgnoreSpec.from_lines([line]).patterns if each.include]
    compiled = {"text": text, "root": root, "regex": found[0].pattern if found and found[0] else ""}
    if not any(wildcard in line for wildcard in "*?[\\"):
        compiled["literal"] = line.strip("/")
    return compiled


def _commands(rules: Rules, toolbox: Toolbox) -> Iterator[Boundary]:
    if "commands" not in rules:
        return
    commands = rules["commands"]
    lists: dict[BoundaryKey, list[CommandRule]] = {
        "commands.allow": commands.get("allow", []),
        "commands.trusted": commands.get("trusted", []),
        "commands.ask": commands.get("ask", []),
        "commands.deny": commands.get("deny", []),
    }
    for key, its_rules in lists.items():
        for rule in its_rules:
            # Its other spellings are the catalog's to give.
            spelt = rule["words"] and command_table(toolbox).rule(rule["text"])
            if rule["words"] != shlex.split(rule["text"]) or rule != spelt:
                raise ValueError(f"{quote(rule['text'])} does not match what it says")
        if its_rules:
            yield Boundary(key, tuple(rule["text"] for rule in its_rules))
    yield Boundary("commands.otherwise", (commands.get("otherwise", "ask"),))
