"""agent -> role -> grant -> tool, and on from tool to tool.

An agent's edges are the accesses of its surface, not its policy: the role only labels them. The
last hops are `reaches`, a tool's other names, and whatever the agent can spawn.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import networkx as nx

from ..model.catalog import Toolbox
from ..model.host_tools import BASH, DONE_BY_A_SHELL, SHELL, with_kinds
from ..model.roles import Agent, Rule, Statement
from ..model.surface import Names
from .helpers import helpers_of, subagents_of
from .subjects import Peers, Subject

# Where a tool comes from when neither a statement nor the runtime gives it.
LISTED = "allowlist"


class _Grant(NamedTuple):
    """Why some tools are held: a statement, whatever adds them, or only the file that lists them."""

    peers: Peers
    source: Statement | str


class _Spawn(NamedTuple):
    peers: Peers


class _Through(NamedTuple):
    """A tool whose access reaches others, for these agents only."""

    peers: Peers
    tool: str


class _Member(NamedTuple):
    agent: str


T = TypeVar("T")


class Way(NamedTuple):
    """The shortest way from a role to a tool. `first` is the tool on it that the agent holds."""

    path: tuple[str, ...]
    first: str
    source: Statement | str


class Graph:
    """Tools are nodes under their policy names. No other node is a string.

    `root` is the folder that holds the artifacts, where servers start.
    """

    def __init__(
        self,
        toolbox: Toolbox,
        subjects: Iterable[Subject],
        rules: Sequence[Rule] = (),
        root: Path = Path(),
    ) -> None:
        self.toolbox = toolbox
        self.root = root
        self.subjects: dict[Peers, list[Subject]] = defaultdict(list)
        self.peers_of: dict[str, Peers] = {}
        self._reach: dict[Peers, Names] = {}
        self._unasked: dict[Peers, Names] = {}
        self._leading_tools: dict[Peers, Names] = {}
        self._other_work: dict[Peers, dict[str, Names]] = {}
        self._analyses: dict[object, Any] = {}
        self._paths: dict[Peers, dict[Hashable, list[Hashable]]] = {}
        self._between_tools = _tool_graph(toolbox)
        self._group(subjects, rules)
        self.helpers = {peers: list(helpers_of(peers, rules)) for peers in self.subjects}

        self.edges: nx.DiGraph[Hashable] = nx.DiGraph(self._between_tools.edges)
        team = []
        for name, peers in self.peers_of.items():
            self.edges.add_edge(_Member(name), peers)
        for peers, its_subjects in self.subjects.items():
            if peers.surface.spawning:
                team += [_Member(each.agent.name) for each in its_subjects if each.agent.member]
        for peers in self.subjects:
            self.edges.add_edges_from(self._grant_edges(peers))
            self.edges.add_edges_from(self._spawn_edges(peers, team))
            for helper in self.helpers[peers]:
                self.edges.add_edges_from(self._grant_edges(helper))
                if helper.surface.spawning:
                    # A subagent that it starts has its parent's role.
                    self.edges.add_edge(_Spawn(helper), peers)

    @cached_property
    def named(self) -> dict[str, Peers]:
        """Each agent, and after it each of its host's subagents as `AGENT/HELPER`."""
        named = {}
        for agent, peers in self.peers_of.items():
            named[agent] = peers
            named |= {f"{agent}/{each.name}": each for each in self.helpers[peers] if each.name}
        return named

    def _group(self, subjects: Iterable[Subject], rules: Sequence[Rule]) -> None:
        known: dict[tuple[object, ...], Peers] = {}
        for subject in subjects:
            agent = subject.agent
            key = (
                agent.role,
                agent.helper,
                subject.runtime,
                subject.surface,
                subject.has_policy,
                agent.uncapped_mode,
                tuple(rule for rule in rules if rule.binds(agent)),
                subject.runtime.main_file,
                tuple(subagents_of(agent, rules)),
            )
            peers = known.get(key)
            if peers is None:
                peers = known[key] = Peers(*key)
            self.subjects[peers].append(subject)
            self.peers_of[agent.name] = peers

    def _grant_edges(self, peers: Peers) -> Iterator[tuple[Hashable, Hashable]]:
        spawners = self._spawners(peers)
        grants: dict[Statement | str, _Grant] = {}
        for tool in sorted(peers.surface.held):
            source = source_of(peers, tool)
            grant = grants.get(source)
            if grant is None:
                grant = grants[source] = _Grant(peers=peers, source=source)
                yield peers, grant
            yield grant, tool
            if tool in spawners:
                yield grant, _Spawn(peers)
            for access in peers.surface.by_tool[tool]:
                for other in access.reaches:
                    yield grant, _Through(peers=peers, tool=tool)
                    yield _Through(peers=peers, tool=tool), other

    def _spawn_edges(
        self, peers: Peers, team: list[_Member]
    ) -> Iterator[tuple[Hashable, Hashable]]:
        spawning = peers.surface.spawning
        if spawning is None:
            return
        for helper in self.helpers[peers]:
            yield _Spawn(peers), helper
        for tool in sorted(spawning.other_tools):
            yield _Spawn(peers), tool
        if spawning.team:
            for member in team:
                yield _Spawn(peers), member

    def _spawners(self, peers: Peers) -> set[str]:
        """The tool that spawns, and those that can do its work."""
        spawning = peers.surface.spawning
        if spawning is None:
            return set()
        if spawning.tool not in self._between_tools:
            return {spawning.tool}
        return {spawning.tool, *nx.ancestors(self._between_tools, spawning.tool)}

    def agents_of(self, peers: Peers) -> list[str]:
        return [subject.agent.name for subject in self.subjects[peers.parent or peers]]

    def first_agent(self, peers: Peers) -> Agent:
        """An agent whose lines in the policy stand for all its peers, and for their helpers."""
        return self.subjects[peers.parent or peers][0].agent

    def reach(self, start: Peers) -> Names:
        """Every tool to which a path leads."""
        if start not in self.edges:
            return frozenset()
        if start not in self._reach:
            nodes = nx.descendants(self.edges, start)
            self._reach[start] = frozenset(node for node in nodes if type(node) is str)
        return self._reach[start]

    def unasked_reach(self, start: Peers) -> Names:
        """Every tool to which a path leads that starts with no call that a person must agree to."""
        if not start.surface.asked:
            return self.reach(start)
        if start not in self._unasked:
            held = start.surface.held - start.surface.asked
            self._unasked[start] = frozenset().union(
                *(self.from_tool(start, tool) for tool in held)
            )
        return self._unasked[start]

    def shell_work(self, peers: Peers) -> Names:
        """The kinds whose work a shell can do for the agents. Only their own is held to `commands`."""
        work = peers.surface.shell_work
        if work == DONE_BY_A_SHELL:
            return work
        own = self.toolbox.covers.get(SHELL, frozenset())
        is_held = self.holders(peers, frozenset([BASH]), unasked=True) <= own
        return work if is_held else DONE_BY_A_SHELL

    def with_like_tools(self, peers: Peers, tools: Names) -> Names:
        """Some tools, with a host's own of their kind, and with `bash` if a shell can do their work."""
        if peers.surface.hosts:
            tools = with_kinds(tools)
        return tools if tools.isdisjoint(self.shell_work(peers)) else tools | {BASH}

    def holders(self, peers: Peers, tools: Names, unasked: bool = False) -> Names:
        """The agents' own tools from which a path leads to any of these."""
        held = peers.surface.held - peers.surface.asked if unasked else peers.surface.held
        leading = self._leading(peers) & held
        found = [tool for tool in leading if not tools.isdisjoint(self.from_tool(peers, tool))]
        return (tools & held).union(found)

    def doing_the_work_of(self, peers: Peers, tools: Names) -> Names:
        """The agents' own tools that lead to any of these, other than to themselves.

        Starting a helper does not count: it has only its parent's tools, on its parent's terms.
        """
        if peers not in self._other_work:
            leading, spawning = self._leading(peers), peers.surface.spawning
            if spawning and not (spawning.team or spawning.other_tools or peers.parent):
                leading -= {spawning.tool}
            self._other_work[peers] = {
                tool: others
                for tool in leading
                if (others := self.from_tool(peers, tool) - self.toolbox.with_aliases([tool]))
            }
        work = self._other_work[peers]
        return frozenset(tool for tool, others in work.items() if not tools.isdisjoint(others))

    def _leading(self, peers: Peers) -> Names:
        """The tools that some agents hold, and from which any edge leads on."""
        if peers not in self._leading_tools:
            reaching = [access.tool for access in peers.surface.accesses if access.reaches]
            leading = {*self._between_tools, *self._spawners(peers), *reaching}
            self._leading_tools[peers] = peers.surface.held & leading
        return self._leading_tools[peers]

    def from_tool(self, peers: Peers, tool: str) -> Names:
        """One of the agents' own tools, and all that it leads to."""
        if tool not in self._leading(peers):
            return frozenset([tool])
        starts: list[Hashable] = [tool, _Through(peers=peers, tool=tool)]
        if tool in self._spawners(peers):
            starts.append(_Spawn(peers))
        nodes: set[Hashable] = {tool}
        for start in starts:
            if start in self.edges:
                nodes |= nx.descendants(self.edges, start)
        return frozenset(node for node in nodes if type(node) is str)

    def once(self, analysis: Callable[["Graph"], T]) -> T:
        """Runs an analysis of the whole graph the first time that it is asked for, and keeps it."""
        if analysis not in self._analyses:
            self._analyses[analysis] = analysis(self)
        result: T = self._analyses[analysis]
        return result

    def _nodes_to(self, tool: str, start: Peers) -> list[Hashable]:
        if start not in self._paths:
            self._paths[start] = nx.single_source_shortest_path(self.edges, start)
        return self._paths[start][tool]

    def way(self, peers: Peers, tool: str) -> Way:
        nodes = self._nodes_to(tool, peers)
        _, grant, after_grant, *_ = nodes
        assert isinstance(grant, _Grant)
        path = []
        for node, following in pairwise(nodes):
            path += self._labels(node, following)
        path.append(tool)
        if isinstance(after_grant, str):
            first = after_grant
        elif isinstance(after_grant, _Through):
            first = after_grant.tool
        else:
            first = self._spawner(grant)[0]
        return Way(path=tuple(path), first=first, source=grant.source)

    def _spawner(self, grant: _Grant) -> list[str]:
        """The path from a tool of the grant to the one that spawns."""
        spawning = grant.peers.surface.spawning
        assert spawning is not None
        if self.edges.has_edge(grant, spawning.tool):
            return [spawning.tool]
        held = min(tool for tool in self._spawners(grant.peers) if self.edges.has_edge(grant, tool))
        return list(nx.shortest_path(self._between_tools, held, spawning.tool))

    def _labels(self, node: Hashable, following: Hashable) -> list[str]:
        if isinstance(node, Peers):
            return [node.role.name]
        if isinstance(node, _Member):
            return [node.agent]
        if isinstance(node, _Grant):
            return self._grant_labels(node, following)
        if isinstance(node, _Through):
            return [node.tool]
        if isinstance(node, _Spawn):
            return []
        return [str(node)]

    def _grant_labels(self, grant: _Grant, following: Hashable) -> list[str]:
        labels = []
        if isinstance(grant.source, str):
            labels.append(grant.source)
        else:
            if grant.source.role != grant.peers.role.name:
                labels.append(grant.source.role)
            if not grant.source.exact:
                labels.append(grant.source.selector)
        if isinstance(following, _Through):
            return labels
        if not isinstance(following, str):
            return labels + self._spawner(grant)
        access = grant.peers.surface.by_tool[following][0]
        if access.through:
            labels.append(access.through)
        return labels


def source_of(peers: Peers, tool: str) -> Statement | str:
    """Why some agents hold a tool."""
    return peers.role.grants.get(tool) or peers.surface.by_tool[tool][0].added_by or LISTED


def _tool_graph(toolbox: Toolbox) -> "nx.DiGraph[str]":
    """An edge from a tool to each whose work it can do, and to each of its other names."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    for links in (toolbox.reaches, toolbox.aliases):
        for tool, others in links.items():
            graph.add_edges_from((tool, other) for other in sorted(others))
    return graph
