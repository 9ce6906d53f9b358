"""No open door leads round `files`, `web` or `commands`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...model import ids
from ...model.boundaries import Boundary, Guard, Guarding
from ...model.catalog import Tool
from ...model.findings import Finding, Location
from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.server import is_local
from ...model.surface import Names
from ...model.words import listing, quote
from ..boundaries.held import is_sealed, sealed_on_disk
from ..boundaries.history import History
from ..boundaries.lines import has_commands, untrusted_programs
from ..boundaries.paths import place_of
from ..boundaries.statements import ONLY_HERE, in_words, statements_of
from ..graph import Graph
from ..subjects import Peers
from .finder import DoorFinder
from .folders import Folders
from .of_terms import how_to_trust

# The kinds of tool that can go against each key, beside a shell and a subagent.
_KINDS = {
    "files.hidden": (READ, WRITE),
    "files.read": (READ,),
    "files.read_only": (WRITE,),
    "files.write": (WRITE,),
    "web": (WEB,),
}


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    guard = peers.surface.guard
    if guard and peers.role.boundaries:
        doors = _Doors(peers, guard, graph)
        yield from doors.through_programs()
        yield from doors.through_history()
        yield from doors.through_unjudged_tools()


def doors_round_boundaries(peers: Peers, graph: Graph) -> Names:
    """The tools whose calls the guard cannot judge, and the shell if it can read a hidden file's history."""
    guard = peers.surface.guard
    if not (guard and peers.role.boundaries):
        return frozenset()
    doors = _Doors(peers, guard, graph)
    return frozenset([SHELL] if any(doors.through_history()) else []).union(*doors.unjudged())


def programs_round_boundaries(peers: Peers, graph: Graph) -> list[str]:
    """The entries of `commands.allow` that are doors."""
    guard = peers.surface.guard
    if guard and any(_Doors(peers, guard, graph).through_programs()):
        return untrusted_programs(peers.role.boundaries, graph.toolbox)
    return []


class _Doors:
    def __init__(self, peers: Peers, guard: Guard, graph: Graph) -> None:
        self._peers, self._guard, self._graph = peers, guard, graph
        self._role, self._toolbox = peers.role, graph.toolbox
        self._finder = graph.once(DoorFinder)
        self._unguarded = self._finder.unguarded(peers)
        self._statements = list(statements_of(peers.role.boundaries))

    def through_programs(self) -> Iterator[Finding]:
        """A program can go round whatever is only checked."""
        sealed = {
            host: sealed_on_disk(host, self._peers, self._graph) for host in self._guard.hosts
        }
        open_on = [
            (statement, host)
            for host in self._guard.hosts
            for statement in self._statements
            if statement.key in _KINDS and self._open_tools(SHELL, host)
            if not is_sealed(statement, sealed[host], self._toolbox)
        ]
        if not open_on:
            return
        checked = list(dict.fromkeys(statement for statement, _ in open_on))
        hosts = " and ".join(sorted({str(host.host) for _, host in open_on}))
        why = f"{'that is' if len(checked) == 1 else 'those are'} only checked on {hosts}"
        missing = {each for each, host in open_on if is_sealed(each, host.sealed, self._toolbox)}
        if missing:
            why += f", until you create {listing((each.patterns[0] for each in missing), 3)}"
        role = self._role
        if self._peers.parent and not has_commands(role.boundaries):
            role = self._peers.parent.role
        if not has_commands(role.boundaries):
            help = "list what it may run under `commands`, or deny the shell or put it under `ask`"
            yield self._finding(checked, f"with any command: {why}", help, trusting={SHELL})
        elif programs := untrusted_programs(role.boundaries, self._toolbox):
            them = "it" if len(programs) == 1 else "them"
            help = f"a program can do more than its line shows: move {them} to `commands.ask`, "
            help += "or to accept that, to `commands.trusted`"
            at = role.boundary_at("commands.allow", programs[0])
            yield self._finding(checked, f"with {listing(programs, 6)}: {why}", help, at=at)

    def through_history(self) -> Iterator[Finding]:
        """A server that reads the history has no path to judge, and is a door for that."""
        if not any(self._open_tools(SHELL, host) for host in self._guard.hosts):
            return
        for statement in self._statements:
            if files := self._graph.once(History).files_under(statement, self._peers):
                way = f"by reading the history: git has {listing(files, 3)}"
                help = "untrack it with `git rm --cached`, and replace any secret that it held"
                yield self._finding([statement], way, help, trusting={SHELL})

    def unjudged(self) -> dict[Names, list[Boundary]]:
        """Each set of tools that the guard cannot judge, with the statements that they go round."""
        opened: dict[Names, list[Boundary]] = defaultdict(list)
        for statement in self._statements:
            doors = [door for host in self._guard.hosts for door in self._unjudged(statement, host)]
            if doors:
                opened[frozenset(doors)].append(statement)
        return opened

    def through_unjudged_tools(self) -> Iterator[Finding]:
        for tools, statements in self.unjudged().items():
            way = (
                f"with {listing(tools, 6)}, whose calls the guard cannot judge{self._unseen(tools)}"
            )
            help = "deny them, or put them under `ask`"
            known = filter(None, map(self._toolbox.tools.get, tools))
            if any(tool.on_server and tool.arguments is None for tool in known):
                help = f"run `amac catalog import`, which lists a tool's arguments; or {help}"
            yield self._finding(statements, way, help, tools)

    def _unjudged(self, statement: Boundary, host: Guarding) -> Iterator[str]:
        kinds = (SHELL, AGENTS, *_KINDS.get(statement.key, ()))
        # A missing hook is no door to trust, and is reported as a fault.
        for kind in kinds if host.hook else ():
            if not host.judges(kind):
                yield from self._open_tools(kind, host)
        reached = filter(None, map(self._toolbox.tools.get, self._graph.reach(self._peers)))
        on_servers = [tool for tool in reached if self._can_go_against(statement, tool)]
        for tool in on_servers:
            is_marked = tool.urls if statement.key == "web" else tool.paths and not tool.roots
            if tool.name in self._unguarded and not (is_marked and host.binds_servers):
                yield tool.name
        ways = {tool.name for tool in on_servers}
        ways.update(*(self._toolbox.covers.get(kind, ()) for kind in kinds if kind != AGENTS))
        for name in self._graph.doing_the_work_of(self._peers, frozenset(ways)) & self._unguarded:
            if self._finder.host_kind(name) is None:
                yield name

    def _can_go_against(self, statement: Boundary, tool: Tool) -> bool:
        """Whether a server's tool may fetch, or may touch the files that a statement is about."""
        kinds = _KINDS.get(statement.key, ())
        if not (tool.on_server and kinds):
            return False
        # Where the catalog does not name a tool's arguments, any of them may be a URL or a path.
        is_unknown = tool.arguments is None and not any(tool.places.values())
        if WEB in kinds:
            return bool(tool.urls) or is_unknown
        if READ not in kinds and tool.effects == {"read"}:
            return False
        catalog = self._toolbox.catalogs[tool.catalog]
        if not (catalog.is_file_server or (is_unknown and is_local(catalog.server or {}))):
            return False
        if statement.key in ONLY_HERE:
            return True
        return self._finder.folders_of(tool.catalog).overlap(self._folder_of(statement))

    def _folder_of(self, statement: Boundary) -> Folders:
        """The folder in which the statement's pattern starts. A team member's may be any."""
        body = self._graph.once(History).body_of(self._peers) if self._guard.body else Path("/")
        return Folders((str(place_of(statement.patterns[0]).start(body)),))

    def _open_tools(self, kind: str, host: Guarding) -> list[str]:
        """The tools of a kind that run on a host with nobody asked, and are not trusted."""
        return [
            access.tool
            for tool in self._unguarded & self._toolbox.covers.get(kind, frozenset())
            for access in self._peers.surface.by_tool[tool]
            if access.host in (None, host.host) and not access.terms.asks
        ]

    def _unseen(self, doors: Names) -> str:
        hooks = [host.hook for host in self._guard.hosts if host.hook]
        names = {name for hook in hooks for kind, name in hook.unseen if kind in doors}
        names.update(name for hook in hooks for name in hook.unread if SHELL in doors)
        return f" ({listing(names, 4)})" if names else ""

    def _finding(
        self,
        statements: Sequence[Boundary],
        way: str,
        help: str,
        trusting: Names | set[str] = frozenset(),
        at: Location | None = None,
    ) -> Finding:
        first = statements[0]
        statement_at = self._role.boundary_at(first.key, ", ".join(first.patterns) or "[]")
        related = [(f"{quote(first.key)} is here", statement_at)] if at and statement_at else []
        return Finding(
            rule=ids.LIMIT_BYPASS,
            message=f"can get round {listing(map(in_words, statements), 3)} {way}",
            at=at or statement_at,
            help=f"{help}; {how_to_trust(trusting, self._peers)}" if trusting else help,
            related=tuple(related),
        )
