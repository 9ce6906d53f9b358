"""No open door leads round a `no_flow` rule.

A door can be another way to what a `from` tool returns, a file that one agent writes and another
reads, or another way to do what a `to` tool does.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from ...model import host_tools, ids
from ...model.findings import Finding
from ...model.roles import Rule
from ...model.surface import Names
from ...model.words import quote
from ..flows import FILES, Carrier, Flows, Step, Use, flow_finding
from ..graph import Graph
from ..subjects import Peers
from .finder import HOST_EFFECTS, DoorFinder, Protected, mildest_effect
from .folders import ANYWHERE, Folders
from .of_terms import how_to_trust


class FlowsThroughDoors(Flows):
    """Follows data through shared servers as `Flows` does, and through open doors too."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._finder = graph.once(DoorFinder)
        self._protected = cache(self._find_protected)
        self._file_uses = {peers: self._file_uses_of(peers) for peers in graph.subjects}
        self._file_users: dict[Folders, list[Peers]] = defaultdict(list)
        for peers, uses in self._file_uses.items():
            for folders in uses:
                self._file_users[folders].append(peers)

    def doors_to(self, tools: Names, peers: Peers) -> Names:
        return frozenset(self._finder.open_doors(peers, self._protected(tools))) - tools

    def _find_protected(self, tools: Names) -> Mapping[Protected, Names]:
        return {what: frozenset() for name in tools for what in self._protected_in(name)}

    def _protected_in(self, name: str) -> Iterator[Protected]:
        tool = self._graph.toolbox.tools.get(name)
        if name in HOST_EFFECTS:
            yield Protected("files", effect=HOST_EFFECTS[name])
        if name == host_tools.WEB or (tool and tool.urls):
            yield Protected("web")
        if tool and (tool.paths or (tool.roots and "read" in tool.effects)):
            yield Protected("files", tool.catalog, mildest_effect(tool))
        elif tool and self._finder.works_on_files(tool):
            yield Protected("program")

    def _getting(self, peers: Peers, sources: Names) -> Names:
        return super()._getting(peers, sources) or self.doors_to(sources, peers)

    def _writing(self, peers: Peers) -> Iterator[tuple[Carrier, str, Names]]:
        yield from super()._writing(peers)
        for folders, use in self._file_uses[peers].items():
            yield folders, FILES, use.writing

    def _reading(self, carrier: Carrier) -> Iterator[tuple[Peers, Use]]:
        if not isinstance(carrier, Folders):
            yield from super()._reading(carrier)
            return
        for folders, users in self._file_users.items():
            if folders.overlap(carrier):
                yield from ((peers, self._file_uses[peers][folders]) for peers in users)

    def file_writers(self, peers: Peers) -> Names:
        return frozenset().union(*(use.writing for use in self._file_uses[peers].values()))

    def _file_uses_of(self, peers: Peers) -> dict[Folders, Use]:
        tools_in, writing_in = defaultdict(set), defaultdict(set)
        for held in self._finder.unguarded(peers):
            for name in self._graph.from_tool(peers, held):
                if folders := self._folders_used(name, peers):
                    tools_in[folders].add(held)
                    if self._writes(name, peers):
                        writing_in[folders].add(held)
        return {
            folders: Use(tools=frozenset(tools), writing=frozenset(writing_in[folders]))
            for folders, tools in sorted(tools_in.items())
        }

    def _folders_used(self, name: str, peers: Peers) -> Folders | None:
        """Those to which the agents' limits hold a tool, or else those of its server."""
        if self._finder.host_kind(name) in (host_tools.SHELL, *HOST_EFFECTS):
            return ANYWHERE
        tool = self._graph.toolbox.tools.get(name)
        if tool is None or not self._finder.works_on_files(tool):
            return None
        whole = self._finder.folders_of(tool.catalog)
        paths: set[str] = set()
        for access in peers.surface.by_tool.get(name, ()):
            under = {each.argument: each for each in access.terms.limits if each.kind == "under"}
            for argument in tool.paths:
                if argument not in under:
                    return whole
                paths.update(self._finder.real(under[argument]).values)
        return Folders(tuple(sorted(paths))) if paths else whole

    def _writes(self, name: str, peers: Peers) -> bool:
        if self._finder.host_kind(name) == host_tools.SHELL:
            return host_tools.WRITE in self._graph.shell_work(peers)
        tool = self._graph.toolbox.tools.get(name)
        return tool.effects != {"read"} if tool else name != host_tools.READ


def check(rule: Rule, peers: Peers, graph: Graph) -> Iterator[Finding]:
    """Reports a way through a door, for agents that do not break the rule outright."""
    sources, sinks = rule.matched
    flows = graph.once(FlowsThroughDoors)
    way = flows.from_tools(sources).get(peers)
    if way is None:
        return
    reached = graph.unasked_reach(peers) & graph.with_like_tools(peers, sinks)
    ends = reached or flows.doors_to(sinks, peers)
    if not ends:
        return
    holder, doors = _doors_on(way, sources, flows) if reached else (peers, ends)
    finding = flow_finding(way, ends, peers, graph)
    yield replace(
        finding,
        rule=ids.LIMIT_BYPASS,
        message=f"{finding.message}, and so get round rule {quote(rule.name)}",
        at=rule.at,
        help=f"deny the tools that open this way, or put them under `ask`; {how_to_trust(doors, holder)}",
    )


def _doors_on(way: Sequence[Step], sources: Names, flows: FlowsThroughDoors) -> tuple[Peers, Names]:
    """The agents and tools that open a way: the last to write a file, or else the first to get the data."""
    for writer in reversed(way):
        if writer.server == FILES:
            return writer.peers, flows.file_writers(writer.peers)
    return way[0].peers, flows.doors_to(sources, way[0].peers)
