"""What changes in `files`, `web` and `commands`, one statement at a time."""

from collections.abc import Iterator, Sequence

from ..catalog.more_commands import command_table
from ..model.boundaries import Boundary, Guard
from ..model.weakening import ToolMatch
from ..model.words import listing
from ..policy.command_cover import gained_commands, lost_commands
from ..policy.keys.commands import command_rules
from ..policy.keys.files import file_rules, lost_files
from ..policy.keys.web import lost_web, web_rules
from ..proof.boundaries.held import is_sealed
from ..proof.boundaries.statements import in_words, statements_of, ungranted

_MOST_NAMED = 6


def is_kept(statement: Boundary, now: Sequence[Boundary], tools: ToolMatch) -> bool:
    """Whether some new boundaries imply an old statement."""
    was = [statement]
    old_commands = command_rules(was, command_table(tools.old))
    lost = [
        *lost_files(file_rules(was), file_rules(now)),
        *lost_web(web_rules(was), web_rules(now)),
        *lost_commands(old_commands, command_rules(now, command_table(tools.new))),
    ]
    return not lost


def opened(old: Guard | None, new: Guard | None, tools: ToolMatch) -> Iterator[str]:
    """What a guard newly lets through, and what a sandbox no longer seals."""
    if old == new:
        return
    was, now, table = _written(old), _written(new), command_table(tools.new)
    lost = [each for each in statements_of(was) if not is_kept(each, now, tools)]
    if lost:
        yield f"it is no longer held to {_named(lost)}"
    before = command_rules(was, command_table(tools.old))
    yield from gained_commands(before, command_rules(now, table), table.commands)
    unsealed = [
        each
        for each in statements_of(was)
        if each not in lost and _is_sealed_everywhere(each, old, tools)
        if not _is_sealed_everywhere(each, new, tools)
    ]
    if unsealed:
        yield f"only checked now, and no longer sealed: {_named(unsealed)}"


def closed(old: Guard | None, new: Guard | None) -> Iterator[str]:
    was, now = _written(old), _written(new)
    earlier = set(statements_of(was))
    if added := [each for each in statements_of(now) if each not in earlier]:
        yield f"it is now held to {_named(added)}"
    if gone := list(ungranted(was, by=now)):
        yield f"it no longer has {_named(gone)}"


def _written(guard: Guard | None) -> list[Boundary]:
    """Which files hold its own rules follows from the project, and the proof checks that."""
    return [each for each in guard.boundaries if each.key != "own"] if guard else []


def _is_sealed_everywhere(statement: Boundary, guard: Guard | None, tools: ToolMatch) -> bool:
    hosts = guard.hosts if guard else ()
    return bool(hosts) and all(is_sealed(statement, host.sealed, tools.new) for host in hosts)


def _named(statements: list[Boundary]) -> str:
    return listing(map(in_words, statements), _MOST_NAMED)
