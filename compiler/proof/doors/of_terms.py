"""No open door leads round a limit or an `ask`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from ...model import ids
from ...model.catalog import Tool
from ...model.findings import Finding
from ...model.host_tools import HOST_TOOLS, KIND_BY_PLAIN_NAME
from ...model.limits import ABOUT_PATHS, Limit, is_declared
from ...model.roles import LimitStatement, Statement
from ...model.surface import Names
from ...model.words import listing, printable, quote
from ..graph import Graph
from ..subjects import Peers
from .finder import HOST_EFFECTS, DoorFinder, OpenDoors, Protected, mildest_effect
from .folders import is_as_tight

_ABOUT_NUMBERS = ("at_most", "at_least")
_MOST_NAMED = 6


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    """One finding for each line of the role that has open doors."""
    role = peers.role
    if not (role.limits or role.asks):
        return
    finder, protects = graph.once(DoorFinder), graph.once(_Protection)
    for limit in role.limits:
        protected = protects.of_limit(limit)
        doors = finder.open_doors(peers, protected)
        # A granted tool that the limit names and cannot bind has been reported as such.
        for tool in (doors.keys() & limit.tools & role.grants.keys()).difference(
            *protected.values()
        ):
            del doors[tool]
        yield from _findings(limit, doors, peers, graph)
    for ask in dict.fromkeys(role.asks.values()):
        yield from _findings(ask, _doors_round(ask, peers, graph), peers, graph)


def _findings(
    statement: LimitStatement | Statement, doors: OpenDoors, peers: Peers, graph: Graph
) -> Iterator[Finding]:
    """Adds to the doors any shell that can call the statement's server with the agents' key."""
    shells = graph.once(DoorFinder).shells_with_keys(peers)
    on_servers = (access.tool for access in peers.surface.accesses if access.on_server)
    if shells and not statement.tools.isdisjoint(on_servers):
        finding = _finding(statement, dict.fromkeys(shells, frozenset()) | doors, peers, graph)
        sandbox = "a program can use its key: add `web: []`, which puts programs in a sandbox"
        yield replace(finding, help=f"{sandbox}; or {finding.help}")
    elif doors:
        yield _finding(statement, doors, peers, graph)


def doors_round_asks(peers: Peers, graph: Graph) -> Names:
    """The tools that go round any `ask` of the role."""
    asks = dict.fromkeys(peers.role.asks.values())
    return frozenset(door for ask in asks for door in _doors_round(ask, peers, graph))


def _doors_round(ask: Statement, peers: Peers, graph: Graph) -> OpenDoors:
    protected = graph.once(_Protection).of_ask(ask)
    doors = graph.once(DoorFinder).open_doors(peers, protected)
    asked = [tool for what, tools in protected.items() if what.kind == "files" for tool in tools]
    for tool in _kept_to_less(doors, asked, peers, graph):
        del doors[tool]
    return doors


def _kept_to_less(doors: OpenDoors, asked: list[str], peers: Peers, graph: Graph) -> list[str]:
    """The doors with a limit on their paths that the asked tools lack.

    Such a role says: go ahead within the limit, and ask for anything else.
    """
    finder = graph.once(DoorFinder)

    def path_limits(name: str) -> frozenset[Limit]:
        tool = graph.toolbox.tools.get(name)
        places = (*tool.paths, *tool.roots) if tool else ()
        limits = peers.role.terms(name, graph.toolbox).limits
        return frozenset(finder.real(limit) for limit in limits if limit.argument in places)

    def is_lacked(limit: Limit) -> bool:
        return not any(is_as_tight(other, limit) for other in of_asked)

    if not (doors and asked and peers.role.limits):
        return []
    of_asked = frozenset().union(*map(path_limits, asked))
    return [door for door in doors if any(map(is_lacked, path_limits(door)))]


class _Protection:
    """What each limit and each `ask` protects. Roles that inherit a line share the answer."""

    def __init__(self, graph: Graph) -> None:
        self._tools = graph.toolbox.tools
        self._finder = graph.once(DoorFinder)
        self.of_limit = cache(self._of_limit)
        self.of_ask = cache(self._of_ask)

    def _of_limit(self, statement: LimitStatement) -> Mapping[Protected, Names]:
        found = []
        for tool in filter(None, map(self._tools.get, statement.tools)):
            for limit in statement.limits:
                takes_it = tool.arguments is None or is_declared(limit.argument, tool.arguments)
                if tool.on_server and takes_it:
                    found.append((self._by_limit(limit, tool), tool.name))
        return _grouped(found)

    def _by_limit(self, limit: Limit, tool: Tool) -> Protected:
        """A limit by folder or by host marks its argument, if the catalog does not."""
        argument, real = limit.argument, self._finder.real(limit)
        if limit.kind in _ABOUT_NUMBERS:
            return Protected("call", limit=real)
        if limit.kind == "hosts" or argument in tool.urls:
            return Protected("web", limit=real)
        # What is closed to a tool that overwrites files is closed to any that changes them.
        effect = "read" if "read" in tool.effects else "write"
        if argument in tool.roots:
            return Protected("repository", tool.catalog, effect, real)
        if limit.kind in ABOUT_PATHS or argument in tool.paths:
            return Protected("files", tool.catalog, effect, real)
        return Protected("argument", tool.catalog, effect, real, argument)

    def _of_ask(self, statement: Statement) -> Mapping[Protected, Names]:
        return _grouped((self._by_ask(name), name) for name in statement.tools)

    def _by_ask(self, name: str) -> Protected:
        if effect := HOST_EFFECTS.get(KIND_BY_PLAIN_NAME.get(name, name)):
            return Protected("files", effect=effect)
        tool = self._tools.get(name)
        if tool and tool.paths:
            return Protected("files", tool.catalog, mildest_effect(tool))
        return Protected("call")


def _grouped(pairs: Iterable[tuple[Protected, str]]) -> dict[Protected, Names]:
    tools_of = defaultdict(set)
    for what, tool in pairs:
        tools_of[what].add(tool)
    return {what: frozenset(tools) for what, tools in tools_of.items()}


def _finding(
    statement: LimitStatement | Statement, doors: OpenDoors, peers: Peers, graph: Graph
) -> Finding:
    tools = graph.toolbox.in_few_names(statement.tools)
    tools = tools & peers.surface.held or tools
    if isinstance(statement, Statement):
        safeguard, ways = "`ask`", "deny them, or put them under `ask` too"
    else:
        safeguard, ways = "the limit", "deny them, put them under `ask`, or limit them as tightly"
    first = min(doors, key=lambda door: (door in HOST_TOOLS, door))
    finding = Finding(
        rule=ids.LIMIT_BYPASS,
        message=f"can get round {safeguard} on {listing(tools, 3)} with {_in_words(doors)}",
        at=statement.at,
        help=f"{ways}; {how_to_trust(doors, peers)}",
        tool=min(tools),
        path=graph.way(peers, first).path,
    )
    if grant := peers.role.grants.get(first):
        return replace(finding, related=((f"{quote(first)} is granted here", grant.at),))
    return finding


def _in_words(doors: OpenDoors) -> str:
    names = sorted(doors, key=lambda door: (door not in HOST_TOOLS, door))
    words = []
    for name in names[:_MOST_NAMED]:
        words.append(f"{quote(name)} (by {listing(doors[name])})" if doors[name] else quote(name))
    if len(names) > _MOST_NAMED:
        return f"{', '.join(words)} and {len(names) - _MOST_NAMED} more"
    return ", ".join(words)


def how_to_trust(doors: Iterable[str], peers: Peers) -> str:
    """The line to add. It is never cut short, so that it can be copied."""
    line = f"`trusted: [{printable(', '.join(sorted(doors)))}]`"
    if peers.role.built_in:
        return f"to accept that, give it a role that extends {quote(peers.role.name)} with {line}"
    return f"to accept that, add {line} to role {quote(peers.role.name)}"
