"""A safeguard that became weaker, and what it takes to compare a role with its earlier self."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from .catalog import Catalog, Toolbox
from .findings import Location
from .limits import Limit, not_implied


class Weakening(NamedTuple):
    """`kind` is the key that was loosened, such as `deny`. `at` is a line of the new side, if any."""

    kind: str
    message: str
    at: Location | None = None
    agents: tuple[str, ...] = ()
    # For a change to a catalog, the tools that it touches.
    tools: frozenset[str] = frozenset()


def as_written(limit: Limit) -> Limit:
    return limit


class ToolMatch(NamedTuple):
    """Which tools of an old toolbox are which tools of a new one.

    `successors` has, for each old name, the new names of the same tool on the same server, and
    `servers` the same for each old catalog.
    `old_limit` and `new_limit` follow the symlinks in a limit's folders, as each side has them.
    """

    old: Toolbox
    new: Toolbox
    successors: Mapping[str, frozenset[str]]
    servers: Mapping[str, list[Catalog]]
    old_limit: Callable[[Limit], Limit] = as_written
    new_limit: Callable[[Limit], Limit] = as_written

    def now(self, old_names: Iterable[str]) -> frozenset[str]:
        """The new names of some old tools. A tool that no longer exists has none."""
        return frozenset().union(*(self.successors.get(name, ()) for name in old_names))

    def lost_limits(self, was: Iterable[Limit], now: Iterable[Limit]) -> Iterator[Limit]:
        """The old limits that the new ones do not imply."""
        kept = [self.new_limit(limit) for limit in now]
        for limit in was:
            if any(not_implied([self.old_limit(limit)], kept)):
                yield limit
