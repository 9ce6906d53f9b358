"""How firmly each statement is held on each host: sealed against any program, or checked by call."""

import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ...catalog.more_commands import command_table
from ...model.boundaries import Boundary, Guarding, patterns_under
from ...model.catalog import Toolbox
from ..graph import Graph
from ..subjects import Peers
from .history import History
from .paths import place_of
from .statements import in_words, is_implied, statements_of

_GIT = "/.git"


class Held(NamedTuple):
    """`host` is None for an agent that has only the gateway."""

    boundary: Boundary
    host: str | None
    how: Literal["sealed", "checked"]

    @property
    def statement(self) -> str:
        return in_words(self.boundary)


def held_for(peers: Peers, graph: Graph) -> Iterator[Held]:
    """Each statement of the role, for each host on which the agents' files hold it."""
    guard = peers.surface.guard
    if guard is None:
        return
    sealed = {host: sealed_on_disk(host, peers, graph) for host in guard.hosts}
    for statement in statements_of(peers.role.boundaries):
        if not is_implied(statement, guard.boundaries):
            continue
        for host in guard.hosts:
            is_firm = is_sealed(statement, sealed[host], graph.toolbox)
            if is_firm and not graph.once(History).files_under(statement, peers):
                yield Held(statement, host.host, "sealed")
            elif host.hook or host.host is None:
                yield Held(statement, host.host, "checked")


def sealed_on_disk(host: Guarding, peers: Peers, graph: Graph) -> Sequence[Boundary]:
    """What a host seals, but for the read-only paths that are missing and that a program can create."""
    if host.sandbox is None or host.sandbox.holds_missing:
        return host.sealed
    body = graph.once(History).body_of(peers)
    writable = [place_of(each).on_disk(body) for each in patterns_under("files.write", host.sealed)]

    def holds(pattern: str) -> bool:
        path = place_of(pattern).on_disk(body)
        return _is_really_there(path) or not any(map(path.is_relative_to, writable))

    return [
        Boundary(key, tuple(filter(holds, patterns)) if key == "files.read_only" else patterns)
        for key, patterns in host.sealed
    ]


def _is_really_there(path: Path) -> bool:
    """A sandbox's stand-in for a missing path is an empty file of mode 444, and does not last."""
    try:
        found = path.stat()
    except OSError:
        return False
    is_stand_in = found.st_size == 0 and found.st_mode == stat.S_IFREG | 0o444
    return not is_stand_in


def is_sealed(statement: Boundary, sealed: Sequence[Boundary], toolbox: Toolbox) -> bool:
    """Beside `files.write`, a sandbox may leave `.git` and the catalogs' caches to be written."""
    if statement.key.startswith("commands."):
        return False
    if statement.key == "files.write":
        commands = command_table(toolbox).commands.values()
        caches = [cache for command in commands for cache in command.get("caches", ())]
        statement = statement._replace(patterns=(*statement.patterns, _GIT, *caches))
    return is_implied(statement, sealed)
