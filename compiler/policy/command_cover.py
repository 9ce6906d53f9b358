"""Whether one role's `commands` imply another's. What cannot be shown counts as wider."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from ..enforce.shell.rules import CommandRule, CommandRules
from ..model.words import listing

_TAKE_NO_CODE = ("reads", "changes", "runs")


def lost_commands(was: CommandRules, now: CommandRules) -> Iterator[str]:
    """Says which of the old safeguards the new rules do not imply."""
    denied = now.get("deny", [])
    if lost := unbound(was.get("deny", []), by=denied):
        yield f"commands no longer denied: {listing(lost, 6)}"
    if lost := unbound(was.get("ask", []), by=denied + now.get("ask", [])):
        yield f"commands no longer under `ask`: {listing(lost, 6)}"
    if was and not now:
        yield "`commands` is gone, so the host decides what runs"
    elif was.get("otherwise") == "deny" and now.get("otherwise") != "deny":
        yield "commands that are not listed are no longer denied"


def gained_commands(
    was: CommandRules, now: CommandRules, catalog: Mapping[str, Mapping[str, Any]]
) -> Iterator[str]:
    """Says which commands newly run with nobody asked."""
    trusted = was.get("trusted", [])
    if added := [rule["text"] for rule in now.get("trusted", []) if not _granted(rule, trusted)]:
        yield f"commands newly trusted: {listing(added, 6)}"
    added = []
    for rule in now.get("allow", []):
        allowed = was.get("allow", [])
        # More words can let code through: `python` does not allow `python -m pip`.
        if _may_take_code(rule, catalog):
            allowed = [each for each in allowed if each["words"] == rule["words"]]
        if not _granted(rule, trusted + allowed):
            added.append(rule["text"])
    if added:
        yield f"commands newly allowed: {listing(added, 6)}"


def interpreters(rules: CommandRules, catalog: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """The trusted commands that may run code from their line, and so any other command."""
    held_back = rules.get("deny", []) + rules.get("ask", [])
    return [
        rule["text"]
        for rule in rules.get("trusted", [])
        if "*" in rule["words"][0] or _may_take_code(rule, catalog)
        if unbound([rule], by=held_back)
    ]


def unbound(rules: list[CommandRule], by: list[CommandRule]) -> list[str]:
    """The safeguards that match some line which none of the others does."""
    return [rule["text"] for rule in rules if not any(_binds(each, rule) for each in by)]


def _binds(wide: CommandRule, narrow: CommandRule) -> bool:
    if len(wide["names"]) > len(narrow["names"]):
        return False
    if not all(map(_has_spellings, wide["names"], narrow["names"])):
        return False
    return all(any(_has_spellings(flag, own) for own in narrow["flags"]) for flag in wide["flags"])


def _has_spellings(wide: list[str], narrow: list[str]) -> bool:
    return all(any(_fits(word, pattern) for pattern in wide) for word in narrow)


def _granted(rule: CommandRule, by: list[CommandRule]) -> bool:
    """Only the same word will do: a wildcard does not stand for a path, nor vouch for a program."""
    return any(rule["words"][: len(each["words"])] == each["words"] for each in by)


def _may_take_code(rule: CommandRule, catalog: Mapping[str, Mapping[str, Any]]) -> bool:
    programs = rule["names"][0]
    words = {word for spellings in rule["names"][1:] for word in spellings}
    for name, entry in catalog.items():
        program, *subcommands = name.split()
        is_named = program in programs and words.issuperset(subcommands)
        if is_named and entry.get("does", "runs") not in _TAKE_NO_CODE:
            return True
    return False


def _fits(word: str, pattern: str) -> bool:
    return fnmatchcase(word, pattern.replace("[", "[[]").replace("?", "[?]"))
