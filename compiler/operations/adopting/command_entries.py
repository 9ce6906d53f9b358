"""A host's rule on commands, as an entry of a role's `commands`."""

import re
from collections.abc import Iterable
from functools import cache

from ...catalog.commands import CommandTable, Written
from ...catalog.more_commands import command_table
from ...catalog.toolbox import build_toolbox
from ...enforce.shell.rules import END
from ...hosts.native_matching import words_of
from ...model.boundaries import BoundaryKey
from ...model.catalog import Toolbox, Word
from ...model.native import ANY, NativeRule
from ...policy.command_cover import unbound
from ...policy.keys.commands import COMMANDS
from ...proof.boundaries.lines import starts_with

_RUN_ANYTHING = ("interprets", "shell", "starts", "evaluates")


@cache
def built_in_toolbox() -> Toolbox:
    return build_toolbox([], [])


def _table() -> CommandTable:
    return command_table(built_in_toolbox())


def safeguard(rule: NativeRule) -> str | None:
    """An entry that matches all that the rule does, and its other spellings. None if none can."""
    if rule.pattern == ANY:
        return ANY
    words = str(rule.pattern).split()
    words = [word.replace("*", "") if word.startswith("-") else word for word in words]
    # A shell has expanded `~` before the guard looks.
    if any(word.startswith("~") or word in ("-", "--") for word in words):
        return None
    return _if_valid(_without_last_star(" ".join(words)), rule, "commands.deny")


def grant(rule: NativeRule) -> str | None:
    """An entry for what the rule allows. It covers whatever follows it, which the rule may not."""
    if rule.pattern == ANY:
        return ANY
    # The guard looks past git's `-C` by itself.
    text = re.sub(r"^git -C \* (?=\w)", "git ", str(rule.pattern))
    if "*" in text.split():
        return None
    return _if_valid(_without_last_star(text), rule, "commands.allow")


def only_that_line(entry: str) -> str:
    return f"{entry} {END}"


def covers_what_follows(rule: NativeRule) -> bool:
    return not rule.is_exact or str(rule.pattern).endswith("*")


def _without_last_star(text: str) -> str:
    """`git push*` is `git push`. An unknown word keeps its star, as in `pnpm lint*`."""
    plain = text.rstrip("*")
    return plain if _entry(plain) else text


def _if_valid(text: str, rule: NativeRule, key: BoundaryKey) -> str | None:
    return None if COMMANDS.fault(Word(text, rule.at), key, built_in_toolbox()) else text


def _entry(name: str) -> Written:
    commands = _table().commands
    by_synonym = (entry for entry in commands.values() if name in entry.get("also", ()))
    return commands.get(name) or next(by_synonym, {})


def needs_no_entry(entry: str) -> bool:
    """Whether the guard lets it run anyway, since it only reads or only wraps another command."""
    words = words_of(entry)
    known = next(filter(None, (_entry(" ".join(words[:n])) for n in (3, 2, 1))), {})
    changes = any(each.get("does") == "changes" for each in known.get("when", {}).values())
    return words[0] == "cd" or (known.get("does") in ("reads", "wraps") and not changes)


def runs_anything(entry: str) -> bool:
    """Whether it is an interpreter or the like, with nothing that says what it will run."""
    name = " ".join(word for word in words_of(entry) if not word.startswith("-"))
    return _entry(name).get("does") in _RUN_ANYTHING


def widest_safeguards(entries: Iterable[str], beside: Iterable[str] = ()) -> list[str]:
    """Leaves out each entry that another one, or one of those `beside`, already covers."""
    kept = list(map(_table().rule, beside))
    first = len(kept)
    for rule in map(_table().rule, sorted(set(entries), key=lambda text: (len(text), text))):
        if unbound([rule], by=kept):
            kept[first:] = [each for each in kept[first:] if unbound([each], by=[rule])] + [rule]
    return sorted(rule["text"] for rule in kept[first:])


def widest_grants(entries: Iterable[str]) -> list[str]:
    """`python -m pytest` stays beside `*`, which lets no code on a line through."""
    every = set(entries)
    return sorted(
        entry
        for entry in every
        if not any(_covers(other, entry) for other in every if other != entry)
    )


def _covers(wide: str, narrow: str) -> bool:
    words = words_of(narrow)
    has_code = any(runs_anything(" ".join(words[:n])) for n in range(1, len(words)))
    return starts_with(narrow, wide) and not has_code
