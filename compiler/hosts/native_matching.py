"""What the hosts' `native` modules share: splitting a line, and matching a path or a URL."""

import os
import re
import shlex
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from ..model.findings import Deed
from ..model.native import ANY, NativeRule, Verdict
from ..model.permissions import matches
from ..model.words import quote
from ..policy.patterns import path_pattern

# Quoted text, an operator between commands, what makes a line more than plain words, or the rest.
_TOKEN = re.compile(r"""'[^']*'|"[^"$`\\]*"|(&&|\|\||[;|])|([<>()`"'&\n\\]|\$\()|.""", re.DOTALL)
_STRICTEST_FIRST = ("deny", "ask", "allow")
_VERBS = {"allow": "allows it", "ask": "asks about it", "deny": "denies it"}


def split_line(line: str, at: Iterable[str] = ("&&", "||", ";", "|")) -> list[str] | None:
    """The parts between some operators. None if the line has more than words and operators."""
    parts, operators = [""], set(at)
    for token in _TOKEN.finditer(line):
        if token[2]:
            return None
        if token[1] in operators:
            parts.append("")
        else:
            parts[-1] += token[0]
    parts = [part.strip() for part in parts]
    return parts if all(parts) else None


def words_of(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def strictest(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: _STRICTEST_FIRST.index(verdict.decision))


def by_rules(rules: Iterable[NativeRule]) -> Verdict | None:
    """The verdict of the strictest of some rules that match, if there is one."""
    verdicts = [
        Verdict(rule.decision, f"{quote(rule.text)} {_VERBS[rule.decision]}", rule.at)
        for rule in rules
    ]
    return strictest(verdicts) if verdicts else None


def starts_line(rule: NativeRule, command: str) -> bool:
    """Whether a command is what a rule's pattern means."""
    pattern = rule.pattern or ""
    return matches(pattern, command) or (not rule.is_exact and matches(f"{pattern} *", command))


def covers(pattern: str | None, does: Deed, target: str, folder: Path) -> bool:
    """Whether a pattern, as a policy writes it, matches a path, a URL or a server's tool."""
    if pattern is None or pattern == ANY:
        return pattern == ANY
    if does == "fetch":
        return matches(pattern.lower(), urlsplit(target).hostname or "")
    if does == "use":
        return matches(pattern, target)
    if (compiled := _compiled(pattern)) is None:
        return False
    root = {".": folder, "~": Path.home(), "/": Path("/")}[compiled[0]]
    path = absolute(target, folder)
    return path.is_relative_to(root) and bool(compiled[1].search(path.relative_to(root).as_posix()))


@cache
def _compiled(pattern: str) -> tuple[str, re.Pattern[str]] | None:
    try:
        found = path_pattern(pattern)
    except ValueError:
        return None
    return found["root"], re.compile(found["regex"])


def absolute(path: str, folder: Path) -> Path:
    return Path(os.path.normpath(folder / os.path.expanduser(path.replace("$HOME", "~"))))


def is_inside(path: str, folder: Path) -> bool:
    return absolute(path, folder).is_relative_to(folder)
