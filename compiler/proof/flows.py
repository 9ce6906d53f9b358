"""Where what a tool returns can get to: in one agent, and from one to the next through a server."""

from collections import defaultdict, deque
from collections.abc import Mapping
from typing import NamedTuple

from ..catalog.identity import same_address
from ..model.catalog import Toolbox
from ..model.server import STORE, uses
from ..model.surface import Names
from .graph import Graph
from .subjects import Peers


class Step(NamedTuple):
    """Some agents get the data with one tool, and hand it on with another."""

    peers: Peers
    gets: str
    server: str | None = None
    hands_on: str | None = None


class Cut(NamedTuple):
    """What a change to the policy would take away: some agents' tools, or the sharing of a server."""

    peers: Peers | None = None
    tools: Names = frozenset()
    server: str | None = None


NO_CUT = Cut()


class _Use(NamedTuple):
    """An agent's tools on one shared server. Those that are not `read` can put data into it."""

    tools: Names
    writing: Names


def shared_servers(toolbox: Toolbox) -> dict[str, str]:
    """For each catalog whose server can carry data between agents, one name for that server.

    Catalogs with one address count as one, whatever their keys: two accounts may see the same data.
    """
    groups: list[list[str]] = []
    for catalog in toolbox.catalogs.values():
        if catalog.kind == "host":
            continue
        alike = [group for group in groups if _at_one_address(catalog.name, group, toolbox)]
        groups = [group for group in groups if group not in alike]
        groups.append([*(name for group in alike for name in group), catalog.name])
    shared = {}
    for group in groups:
        if not all(_carries_nothing(name, toolbox) for name in group):
            shared.update(dict.fromkeys(group, group[0]))
    return shared


def _at_one_address(name: str, others: list[str], toolbox: Toolbox) -> bool:
    server = toolbox.catalogs[name].server
    their_servers = filter(None, (toolbox.catalogs[other].server for other in others))
    return server is not None and any(same_address(server, other) for other in their_servers)


def _carries_nothing(name: str, toolbox: Toolbox) -> bool:
    """A store is a file on this machine, so only a server that runs here can keep to it."""
    catalog = toolbox.catalogs[name]
    server = catalog.server or {}
    return catalog.stateless or ("command" in server and uses(server, STORE))


class Flows:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._servers = shared_servers(graph.toolbox)
        self._uses = {peers: self._uses_of(peers) for peers in graph.subjects}
        self._users: dict[str, list[Peers]] = defaultdict(list)
        for peers, its_uses in self._uses.items():
            for server in its_uses:
                self._users[server].append(peers)
        self._found: dict[Names, Mapping[Peers, tuple[Step, ...]]] = {}

    def _uses_of(self, peers: Peers) -> dict[str, _Use]:
        known = self._graph.toolbox.tools
        by_server = defaultdict(set)
        for name in self._graph.reach(peers) & known.keys():
            catalog = peers.runtime.messengers.get(name, known[name].catalog)
            if catalog in self._servers:
                by_server[self._servers[catalog]].add(name)
        its_uses = {}
        for server, names in sorted(by_server.items()):
            writing = [name for name in names if known[name].effects != {"read"}]
            its_uses[server] = _Use(tools=frozenset(names), writing=frozenset(writing))
        return its_uses

    def use(self, peers: Peers, server: str) -> _Use:
        return self._uses[peers][server]

    def from_tools(self, sources: Names) -> Mapping[Peers, tuple[Step, ...]]:
        """The shortest way by which what they return gets to each agent that it can get to."""
        if sources not in self._found:
            self._found[sources] = self.after_cut(sources, NO_CUT)
        return self._found[sources]

    def after_cut(self, sources: Names, cut: Cut) -> dict[Peers, tuple[Step, ...]]:
        def left(peers: Peers, tools: Names) -> Names:
            return tools - cut.tools if peers is cut.peers else tools

        ways: dict[Peers, tuple[Step, ...]] = {}
        for peers in self._uses:
            if tools := left(peers, self._graph.reach(peers) & sources):
                ways[peers] = (Step(peers=peers, gets=self._clearest(peers, tools)),)
        waiting, carrying = deque(ways), {cut.server}
        while waiting:
            writer = waiting.popleft()
            for server, use in self._uses[writer].items():
                writing = left(writer, use.writing)
                if server in carrying or not writing:
                    continue
                carrying.add(server)
                *before, last = ways[writer]
                last = last._replace(server=server, hands_on=self._clearest(writer, writing))
                for reader in self._users[server]:
                    its_use = self._uses[reader][server]
                    tools = left(reader, its_use.tools)
                    if reader not in ways and tools:
                        gets = self._clearest(reader, tools - its_use.writing or tools)
                        ways[reader] = (*before, last, Step(peers=reader, gets=gets))
                        waiting.append(reader)
        # A helper hears whatever its parent has seen.
        for parent in list(ways):
            ways.update(dict.fromkeys(self._graph.helpers[parent], ways[parent]))
        return ways

    def _clearest(self, peers: Peers, tools: Names) -> str:
        """One that the agents hold themselves, if there is one."""
        return min(tools & peers.surface.held or tools)
