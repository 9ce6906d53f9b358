"""Where what a tool returns can get to: in one agent, and from one to the next through a server."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import networkx as nx

from ..model import ids
from ..model.catalog import Toolbox
from ..model.findings import THE_AGENT, Finding, Location
from ..model.server import STORE, may_share_memory, uses
from ..model.surface import Names
from ..model.words import quote
from .blame import opening_line
from .graph import Graph
from .subjects import Peers

# What takes data from one agent to another: a server's name, or some folders.
Carrier = Hashable
# Stands for the server of a step that goes through a file. No catalog can have this name.
FILES = "a shared file"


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


class Use(NamedTuple):
    """An agent's tools on one carrier. Those that are not `read` can put data into it."""

    tools: Names
    writing: Names


def at_one_address(catalog: str, toolbox: Toolbox) -> list[str]:
    """A catalog and the others with its address, whatever their keys: they may see the same data."""
    return sorted({catalog, *toolbox.twins.get(catalog, ()), *toolbox.siblings.get(catalog, ())})


def shared_servers(toolbox: Toolbox) -> dict[str, str]:
    """For each catalog whose server can carry data between agents, one name for that server."""
    addresses: nx.Graph[str] = nx.Graph()
    for name, catalog in toolbox.catalogs.items():
        if catalog.kind != "host":
            addresses.add_edges_from((name, other) for other in at_one_address(name, toolbox))
    shared = {}
    for group in nx.connected_components(addresses):
        if not all(_carries_nothing(name, toolbox) for name in group):
            shared.update(dict.fromkeys(group, min(group)))
    return shared


def _carries_nothing(name: str, toolbox: Toolbox) -> bool:
    """Whether a server is stateless, or runs on this machine with a store for each agent."""
    catalog = toolbox.catalogs[name]
    server = catalog.server or {}
    is_private = "command" in server and uses(server, STORE) and not may_share_memory(server)
    return catalog.stateless or is_private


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

    def _uses_of(self, peers: Peers) -> dict[str, Use]:
        known = self._graph.toolbox.tools
        by_server = defaultdict(set)
        for name in self._graph.reach(peers) & known.keys():
            catalog = peers.runtime.messengers.get(name, known[name].catalog)
            if catalog in self._servers:
                by_server[self._servers[catalog]].add(name)
        its_uses = {}
        for server, names in sorted(by_server.items()):
            writing = [name for name in names if known[name].effects != {"read"}]
            its_uses[server] = Use(tools=frozenset(names), writing=frozenset(writing))
        return its_uses

    def use(self, peers: Peers, server: str) -> Use:
        return self._uses[peers][server]

    def from_tools(self, sources: Names) -> Mapping[Peers, tuple[Step, ...]]:
        """The shortest way by which what they return gets to each agent that it can get to."""
        if sources not in self._found:
            self._found[sources] = self.after_cut(sources, NO_CUT)
        return self._found[sources]

    def _getting(self, peers: Peers, sources: Names) -> Names:
        return self._graph.reach(peers) & self._graph.with_like_tools(peers, sources)

    def _writing(self, peers: Peers) -> Iterator[tuple[Carrier, str, Names]]:
        """Each carrier that the agents use, its name in a path, and their tools that write to it."""
        for server, use in self._uses[peers].items():
            yield server, server, use.writing

    def _reading(self, carrier: Carrier) -> Iterator[tuple[Peers, Use]]:
        server = str(carrier)
        return ((peers, self._uses[peers][server]) for peers in self._users[server])

    def after_cut(self, sources: Names, cut: Cut) -> dict[Peers, tuple[Step, ...]]:
        def left(peers: Peers, tools: Names) -> Names:
            return tools - cut.tools if peers is cut.peers else tools

        ways: dict[Peers, tuple[Step, ...]] = {}
        for peers in self._uses:
            if tools := left(peers, self._getting(peers, sources)):
                ways[peers] = (Step(peers=peers, gets=self._clearest(peers, tools)),)
        waiting = deque(ways)
        followed: set[Carrier] = {cut.server}
        while waiting:
            writer = waiting.popleft()
            for carrier, name, tools in self._writing(writer):
                writing = left(writer, tools)
                if carrier in followed or not writing:
                    continue
                followed.add(carrier)
                *before, last = ways[writer]
                last = last._replace(server=name, hands_on=self._clearest(writer, writing))
                for reader, use in self._reading(carrier):
                    reading = left(reader, use.tools)
                    if reader not in ways and reading:
                        gets = self._clearest(reader, reading - use.writing or reading)
                        ways[reader] = (*before, last, Step(peers=reader, gets=gets))
                        waiting.append(reader)
        # A helper hears whatever its parent has seen.
        for parent in list(ways):
            ways.update(dict.fromkeys(self._graph.helpers[parent], ways[parent]))
        return ways

    def _clearest(self, peers: Peers, tools: Names) -> str:
        """Picks a tool to show in a path: one that the agents hold themselves, if there is one."""
        return min(tools & peers.surface.held or tools)


def flow_finding(way: Sequence[Step], sinks: Names, peers: Peers, graph: Graph) -> Finding:
    """Says that data gets along a way to one of some tools. The caller adds the rule that it breaks."""
    sink = min(sinks & peers.surface.held or sinks)
    message = f"can call {quote(sink)} with what {quote(way[0].gets)} returned"
    if len(way) > 1:
        message += f" to {quote(graph.agents_of(way[0].peers)[0])}"
    path = []
    for step in way[:-1]:
        path += [step.gets, graph.agents_of(step.peers)[0], str(step.hands_on), str(step.server)]
    return Finding(
        rule=ids.POLICY_RULE,
        message=message,
        tool=sink,
        path=(*path, way[-1].gets, THE_AGENT, sink),
        related=_opening_lines(way, sink, peers, graph),
    )


def _opening_lines(
    way: Sequence[Step], sink: str, peers: Peers, graph: Graph
) -> tuple[tuple[str, Location], ...]:
    """The line of the policy that gives each tool on a way."""
    lines = []
    for step in way:
        lines.append(opening_line(step.gets, step.peers, graph))
        if step.hands_on:
            lines.append(opening_line(step.hands_on, step.peers, graph))
    lines.append(opening_line(sink, peers, graph))
    return tuple(dict.fromkeys(lines))
