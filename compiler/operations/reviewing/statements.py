"""An agent's statements on files, the web and commands, and how firmly each is held."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...model.boundaries import Boundary, patterns_under
from ...model.findings import Location
from ...model.host_tools import SHELL
from ...policy.keys.commands import caches
from ...proof.boundaries.held import held_for
from ...proof.boundaries.statements import ONLY_HERE, beyond, in_words
from ...proof.graph import Graph
from ...proof.subjects import Peers


class Stated(NamedTuple):
    """`held` has `sealed` or `checked` for each host, and under None for a gateway with no host.

    It is empty for a command that is granted, and for a statement that the artifact lacks.
    """

    boundary: Boundary
    held: Mapping[str | None, str]
    at: Location | None

    @property
    def words(self) -> str:
        return in_words(self.boundary)


def statements(peers: Peers, graph: Graph) -> Iterator[Stated]:
    """The role's statements and granted commands. A helper's come before its parent's."""
    held: dict[Boundary, dict[str | None, str]] = defaultdict(dict)
    for each in held_for(peers, graph):
        held[each.boundary][each.host] = each.how
    for key, patterns in peers.role.boundaries:
        for part in [patterns] if key in ONLY_HERE else [(each,) for each in patterns]:
            at = peers.role.boundary_at(key, ", ".join(part) or "[]")
            yield Stated(Boundary(key, part), held[Boundary(key, part)], at)
    if peers.parent:
        yield from statements(peers.parent, graph)


def writable_in_sandboxes(peers: Peers, graph: Graph) -> dict[str, list[str]]:
    """By host, what its sandbox lets programs write beyond `files.write` and a temporary folder."""
    agent = peers.parent or peers
    guard = agent.surface.guard
    if guard is None or peers.surface.held.isdisjoint(graph.toolbox.covers[SHELL]):
        return {}
    lists = [each.patterns for each in agent.role.boundaries if each.key == "files.write"]
    found = {}
    for host in guard.hosts:
        if host.host and host.sandbox:
            # A sandbox that cannot seal `files.write` leaves the whole body open.
            places = patterns_under("files.write", host.sealed)
            if not places:
                its_caches = caches(agent.role.boundaries, graph.toolbox)
                places = ["./", *(each for each in its_caches if each.startswith(("~/", "//")))]
            writable = Boundary("files.write", tuple(places))
            found[host.host] = sorted(
                {each for one in lists or [()] for each in beyond(writable, one)}
            )
    return found
