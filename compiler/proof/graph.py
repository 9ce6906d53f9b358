"""agent -> role -> grant -> tool, and on from tool to tool.

An agent's edges come from its surface, not from its policy: the role only labels them. The last hops are
`reaches`, and the helpers that `subagent` spawns.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

import networkx as nx

from ..load.built_in import fixed
from ..model.catalog import Toolbox
from ..model.roles import Statement
from ..model.surface import HELPER, Names
from .case import Case, Subject

# Where a tool comes from when no statement grants it.
LAUNCHER = "launcher"
LISTED = "allowlist"


class _Grant(NamedTuple):
    """Why some of a case's tools are there: a statement, the launcher, or only the file that lists them."""

    case: Case
    source: Statement | str


class _Spawn(NamedTuple):
    case: Case


class _Member(NamedTuple):
    agent: str


class Route(NamedTuple):
    """The shortest way from a role to a tool. `first` is the tool on it that the agent itself holds."""

    path: tuple[str, ...]
    first: str
    source: Statement | str


class Graph:
    """Tools are nodes under their policy names. Every other node is a tuple or a case."""

    def __init__(self, toolbox: Toolbox, subjects: Iterable[Subject]) -> None:
        self.toolbox = toolbox
        self.edges: nx.DiGraph[Hashable] = nx.DiGraph()
        self.edges.add_edges_from((tool, to) for tool, reached in toolbox.reaches.items() for to in sorted(reached))
        self._spawn = fixed("pi")["spawn"]
        self._spawners = {self._spawn, *(nx.ancestors(self.edges, self._spawn) if self._spawn in self.edges else ())}
        self._reach: dict[Case, Names] = {}
        self._paths: dict[Case, dict[Hashable, list[Hashable]]] = {}
        self.subjects: dict[Case, list[Subject]] = defaultdict(list)
        self.case_of: dict[str, Case] = {}
        cases: dict[Hashable, Case] = {}
        team = []
        for subject in subjects:
            agent, surface = subject.agent, subject.surface
            # A gateway's names can stand for other tools than they do in another agent's file.
            aliases = tuple(surface.policy_names.items()) if agent.runtime == "mcp" else ()
            key = (agent.role, agent.helper, agent.runtime, surface, subject.stance)
            case = cases.get((key, aliases))
            if case is None:
                held, helped = surface.named(surface.admitted), surface.named(surface.helper or ())
                case = cases[key, aliases] = Case(*key, held, helped)
            self.subjects[case].append(subject)
            self.case_of[agent.name] = case
            if agent.member and agent.runtime != "mcp":
                team.append(_Member(agent.name))
        self.edges.add_edges_from((_Member(name), case) for name, case in self.case_of.items())
        for case in self.subjects:
            self.edges.add_node(case)
            self.edges.add_edges_from(self._case_edges(case, team))

    def _case_edges(self, case: Case, team: list[_Member]) -> Iterator[tuple[Hashable, Hashable]]:
        grants: dict[Statement | str, _Grant] = {}
        for tool in sorted(case.held):
            source = self.source(case, tool)
            grant = grants.get(source)
            if grant is None:
                grant = grants[source] = _Grant(case, source)
                yield case, grant
            yield grant, tool
            if tool in self._spawners and case.runtime != "mcp":
                yield grant, _Spawn(case)
        spawned: list[Hashable] = [*sorted(case.helped)]
        if case.runtime == "pi":
            spawned += [*fixed("pi")["built_in"], *team]
        yield from ((_Spawn(case), target) for target in spawned)

    @staticmethod
    def source(case: Case, tool: str) -> Statement | str:
        return case.role.grants.get(tool) or (LAUNCHER if tool in case.surface.added else LISTED)

    def reach(self, case: Case) -> Names:
        """Every tool to which a path leads."""
        if case not in self._reach:
            self._reach[case] = frozenset([node for node in nx.descendants(self.edges, case) if type(node) is str])
        return self._reach[case]

    def reach_from(self, tool: str) -> dict[str, tuple[str, ...]]:
        """The tool itself and those whose work it can do, each with its path."""
        found = nx.single_source_shortest_path(self.edges, tool) if tool in self.edges else {tool: [tool]}
        return {str(node): tuple(map(str, path)) for node, path in found.items()}

    def route(self, case: Case, tool: str) -> Route:
        if case not in self._paths:
            self._paths[case] = nx.single_source_shortest_path(self.edges, case)
        nodes = self._paths[case][tool]
        grant, second = nodes[1:3]
        assert isinstance(grant, _Grant)
        first = second if isinstance(second, str) else self._spawner(grant)
        path = [name for pair in zip(nodes, [*nodes[1:], None], strict=True) for name in self._labels(*pair)]
        return Route(tuple(path), first, grant.source)

    def _spawner(self, grant: _Grant) -> str:
        held = [tool for tool in self._spawners if self.edges.has_edge(grant, tool)]
        return str(self._spawn if self._spawn in held else min(held))

    def _labels(self, node: Hashable, following: Hashable) -> Iterator[str]:
        if isinstance(node, Case):
            yield node.role.name
        elif isinstance(node, _Member):
            yield node.agent
        elif isinstance(node, _Spawn):
            if following in node.case.helped:
                yield node.case.helper.name if node.case.helper else HELPER
        elif isinstance(node, _Grant):
            source = node.source
            if isinstance(source, str):
                yield source
            else:
                yield from [source.role] if source.role != node.case.role.name else []
                yield from [] if source.exact else [source.selector]
            if isinstance(following, _Spawn):
                yield from self.reach_from(self._spawner(node))[self._spawn]
            else:
                yield from _gate(node.case, str(following))
        else:
            yield str(node)


def _gate(case: Case, tool: str) -> Iterator[str]:
    """The tool through which one that is not direct is called or switched on."""
    surface, pi = case.surface, fixed("pi")
    spelt = (
        tool if tool in surface.admitted else next(n for n in surface.admitted if surface.policy_names.get(n) == tool)
    )
    if spelt in surface.on_demand:
        yield fixed("gateway")["call"]["name"] if case.runtime == "mcp" else pi["codemode"]
    elif spelt in surface.activatable:
        yield fixed("adapter")["activator"]
    elif spelt in surface.searchable:
        yield pi["search"]
