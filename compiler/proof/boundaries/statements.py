"""A role's boundaries as single statements, and whether some other boundaries imply each."""

from collections.abc import Iterable, Iterator, Sequence

from ...model.boundaries import Boundary, BoundaryKey, patterns_under
from ...model.limits import is_on_host
from .lines import has_commands, starts_with
from .paths import covers

# Each of these lists is one statement: only here. In the others, each pattern is one.
ONLY_HERE = ("files.read", "files.write", "web")
_GRANTS = ("commands.allow", "commands.trusted")
# The keys whose patterns hold a statement with each key.
_AS_STRICT: dict[BoundaryKey, tuple[BoundaryKey, ...]] = {
    "files.hidden": ("files.hidden",),
    "files.read_only": ("files.hidden", "files.read_only"),
    "own": ("files.hidden", "files.read_only"),
    "commands.deny": ("commands.deny",),
    "commands.ask": ("commands.deny", "commands.ask"),
}


def statements_of(boundaries: Iterable[Boundary]) -> Iterator[Boundary]:
    """Each safeguard by itself. What only grants is none."""
    for boundary in boundaries:
        if boundary.key in ONLY_HERE:
            yield boundary
        elif boundary.key not in _GRANTS:
            yield from (Boundary(boundary.key, (pattern,)) for pattern in boundary.patterns)


def in_words(statement: Boundary) -> str:
    """As the guard names it in an answer, such as `files.hidden: .env`."""
    return f"{statement.key}: {', '.join(statement.patterns) or '[]'}"


def is_implied(statement: Boundary, by: Sequence[Boundary]) -> bool:
    key = statement.key
    if key in ONLY_HERE:
        return any(not beyond(each, statement.patterns) for each in by if each.key == key)
    [pattern] = statement.patterns
    if key == "commands.otherwise":
        return has_commands(by) and (pattern == "ask" or "deny" in patterns_under(key, by))
    others = [other for each in _AS_STRICT[key] for other in patterns_under(each, by)]
    if key.startswith("commands."):
        return any(starts_with(pattern, other) for other in others)
    return any(covers(other, pattern) for other in others)


def beyond(boundary: Boundary, allowed: Sequence[str]) -> list[str]:
    """The places or hosts of a list that may lie outside those allowed."""

    def is_within(pattern: str, other: str) -> bool:
        if boundary.key == "web":
            return is_on_host(pattern, other)
        # A sandbox names a folder with no final `/`.
        return covers(other, pattern) or covers(other, f"{pattern}/")

    return [each for each in boundary.patterns if not any(is_within(each, one) for one in allowed)]


def ungranted(boundaries: Sequence[Boundary], by: Sequence[Boundary]) -> Iterator[Boundary]:
    """Each command that some boundaries let run unasked, and a role's do not."""
    trusted = patterns_under("commands.trusted", by)
    for key, entries in boundaries:
        for entry in entries if key in _GRANTS else ():
            is_trusted = any(starts_with(entry, each) for each in trusted)
            if not is_trusted and entry not in patterns_under(key, by):
                yield Boundary(key, (entry,))
