"""Which of a role's `commands` are programs, whose work no check of the line can foresee."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...catalog.more_commands import command_table
from ...model.boundaries import Boundary, patterns_under
from ...model.catalog import Toolbox

# The guard knows all that these do, or judges the command that they wrap.
_FORESEEN = ("reads", "changes", "wraps")


def starts_with(command: str, start: str) -> bool:
    """Whether one entry of `commands` is another, or that with more words."""
    words = shlex.split(start)
    return start == "*" or shlex.split(command)[: len(words)] == words


def has_commands(boundaries: Iterable[Boundary]) -> bool:
    return any(each.key == "commands.otherwise" for each in boundaries)


def unasked(entries: Iterable[str], boundaries: Sequence[Boundary]) -> list[str]:
    """The entries that no `ask` or `deny` takes back whole."""
    held_back = patterns_under("commands.ask", boundaries)
    held_back += patterns_under("commands.deny", boundaries)
    return [entry for entry in entries if not any(starts_with(entry, each) for each in held_back)]


def untrusted_programs(boundaries: Sequence[Boundary], toolbox: Toolbox) -> list[str]:
    """The programs under `commands.allow` that run unasked, and that the role does not trust."""
    trusted = patterns_under("commands.trusted", boundaries)
    return [
        entry
        for entry in unasked(patterns_under("commands.allow", boundaries), boundaries)
        if _is_program(entry, toolbox) and not any(starts_with(entry, each) for each in trusted)
    ]


def _is_program(entry: str, toolbox: Toolbox) -> bool:
    """Whether it is one, or covers one, as `git` covers `git rebase`."""
    by_name = {
        name: described
        for main_name, described in command_table(toolbox).commands.items()
        for name in (main_name, *described.get("also", ()))
    }
    words = shlex.split(entry)
    known = [" ".join(words[:count]) for count in range(len(words), 0, -1)]
    name = next((each for each in known if each in by_name), None)
    if name is None:
        return True
    covered = [each for each in by_name if each == name or each.startswith(f"{name} ")]
    return not all(_is_foreseen(by_name[each]) for each in covered)


def _is_foreseen(described: Mapping[str, Any]) -> bool:
    does = described.get("does")
    with_flags = [each.get("does", does) for each in described.get("when", {}).values()]
    return all(each in _FORESEEN for each in (does, *with_flags))
