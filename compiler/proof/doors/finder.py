"""Finds which of some agents' tools are another way to what a safeguard protects."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Literal, NamedTuple

from ...model import host_tools
from ...model.catalog import EFFECTS, Tool
from ...model.limits import ABOUT_PATHS, Limit, Terms
from ...model.surface import Names
from ...policy.keys.trusted import TRUSTED
from ..flows import at_one_address
from ..graph import Graph
from ..subjects import Peers
from .folders import (
    ANYWHERE,
    Folders,
    confines_the_repository,
    is_as_tight,
    real_limit,
    server_folders,
)

# The host's own file tools are judged as tools with these effects that work anywhere.
HOST_EFFECTS = {host_tools.READ: "read", host_tools.WRITE: "destructive"}


class Protected(NamedTuple):
    """What a safeguard on some tools of one catalog protects.

    - `files`: what their `paths` name. `repository`: what their `roots` name.
    - `web`: what their `urls` name.
    - `argument`: whatever the server means by one argument that the catalog does not mark.
    - `program`: only what they do on this machine, which a shell can do too.
    - `call`: only the call itself.

    `catalog` is None for the host's own tools. A door has `effect` or a worse one. A tool that
    is held to `limit` is no door.
    """

    kind: Literal["files", "repository", "web", "argument", "program", "call"]
    catalog: str | None = None
    effect: str = "read"
    limit: Limit | None = None
    argument: str = ""


# Each open door, with the arguments by which it is open, if it has any that could be limited.
OpenDoors = dict[str, frozenset[str]]


class DoorFinder:
    """One for a graph, by `graph.once`. It keeps what it works out about tools and folders."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._toolbox = toolbox = graph.toolbox
        self._kind_of = {
            tool: kind
            for kind in host_tools.HOST_TOOLS
            if kind in toolbox.covers.get(kind, ())
            for tool in toolbox.covers[kind]
        }
        self._file_servers = {
            name for name, each in toolbox.catalogs.items() if each.is_file_server
        }
        self.real = cache(lambda limit: real_limit(limit, graph.root))
        self.folders_of = cache(self._folders_of)
        self._ways_on = cache(self._find_ways_on)
        self._servers_reached = cache(self._find_servers_reached)
        self._is_as_tight = cache(is_as_tight)
        self._confines_the_repository = cache(confines_the_repository)

    def host_kind(self, tool: str) -> str | None:
        """The `host/…` kind of a host's own tool, or of a runtime's built-in one."""
        return self._kind_of.get(tool)

    def _folders_of(self, catalog: str | None) -> Folders:
        if catalog is None:
            return ANYWHERE
        described = self._toolbox.catalogs[catalog]
        folders = server_folders(described.server, self._graph.root)
        if any(tool.roots for tool in described.tools.values()):
            return folders.with_their_repositories()
        return folders

    def works_on_files(self, tool: Tool) -> bool:
        """Where a catalog does not name a tool's arguments, a folder on the command line decides."""
        if tool.catalog in self._file_servers and (tool.paths or tool.roots):
            return True
        return tool.arguments is None and self.folders_of(tool.catalog) != ANYWHERE

    def unguarded(self, peers: Peers) -> Names:
        """The agents' tools that nobody is asked about, and that their role does not trust."""
        trusted = self._toolbox.with_aliases(TRUSTED.of(peers.role))
        return peers.surface.held - peers.surface.asked - trusted

    def shells_with_keys(self, peers: Peers) -> Names:
        """The shells in which a program can call the agents' servers, past every condition."""
        guard = peers.surface.guard
        is_sealed = guard is not None and any(host.sandbox for host in guard.hosts)
        runs_programs = host_tools.WEB in self._graph.shell_work(peers)
        if is_sealed or not (peers.runtime.shell_has_keys and runs_programs):
            return frozenset()
        return self.unguarded(peers) & self._toolbox.covers[host_tools.SHELL]

    def open_doors(self, peers: Peers, protected: Mapping[Protected, Names]) -> OpenDoors:
        """`protected` has the tools that the safeguard itself is on, by what it protects in them."""
        unguarded = self.unguarded(peers)
        doors: OpenDoors = {}
        for what, its_tools in protected.items():
            ways = self._ways_to(what, peers)
            indirect = self._graph.doing_the_work_of(peers, ways | its_tools)
            for tool in unguarded & (ways | indirect):
                for access in peers.surface.by_tool[tool]:
                    free = self._free_arguments(tool, access.terms, what)
                    if free is not None:
                        doors[tool] = doors.get(tool, frozenset()) | free
        return doors

    def _ways_to(self, what: Protected, peers: Peers) -> Names:
        """The tools of the agents' host and servers that would be doors, were they held with no limit."""
        kinds = set(self._host_kinds_to(what, self._graph.shell_work(peers)))
        of_host = frozenset(tool for tool, kind in self._kind_of.items() if kind in kinds)
        if what.kind in ("call", "program"):
            return of_host
        return of_host.union(*(self._ways_on(name, what) for name in self._servers_reached(peers)))

    def _find_servers_reached(self, peers: Peers) -> set[str]:
        tools = filter(None, map(self._toolbox.tools.get, self._graph.reach(peers)))
        return {tool.catalog for tool in tools if tool.on_server}

    def _find_ways_on(self, catalog: str, what: Protected) -> Names:
        tools = self._toolbox.catalogs[catalog].tools.values()
        if what.kind == "web":
            return frozenset(tool.name for tool in tools if tool.urls)
        if what.catalog in at_one_address(catalog, self._toolbox):
            alike = [tool for tool in tools if self._is_a_sibling_way(tool, what)]
        elif self._is_on_disk(what) and self._shares(what, catalog):
            alike = list(filter(self.works_on_files, tools))
        else:
            alike = []
        return frozenset(tool.name for tool in alike if _is_as_bad(tool.effects, what.effect))

    def _is_a_sibling_way(self, tool: Tool, what: Protected) -> bool:
        if what.kind == "argument":
            return what.argument in (tool.arguments or ())
        # A tool that is given no path, such as a search, may well use the whole folder.
        return _is_by_folder(what) or bool(tool.paths or tool.roots) or self.works_on_files(tool)

    def _host_kinds_to(self, what: Protected, shell_work: Names) -> list[str]:
        kinds = []
        if what.kind == "web":
            kinds = [host_tools.WEB]
        elif self._is_on_disk(what):
            kinds = [kind for kind, its in HOST_EFFECTS.items() if _is_as_bad([its], what.effect)]
        if what.kind == "program" or not shell_work.isdisjoint(kinds):
            kinds.append(host_tools.SHELL)
        return kinds

    def _is_on_disk(self, what: Protected) -> bool:
        if what.kind not in ("files", "repository"):
            return False
        return what.catalog is None or what.catalog in self._file_servers or _is_by_folder(what)

    def _shares(self, what: Protected, catalog: str) -> bool:
        """Whether a catalog's server has any of the files that are protected on another."""
        its = self.folders_of(catalog)
        limit = what.limit
        if limit and limit.kind == "not_under":
            return its.overlap(Folders(limit.values))
        if limit and limit.kind == "under" and its.within(Folders(limit.values)):
            return False
        return its.overlap(self.folders_of(what.catalog))

    def _free_arguments(self, name: str, terms: Terms, what: Protected) -> frozenset[str] | None:
        """The arguments that lack the limit, or None if the tool is held to it."""
        if what.limit is None:
            return frozenset()
        tool = self._toolbox.tools.get(name)
        is_tight = self._is_as_tight
        if what.kind == "files" and tool and tool.roots and not tool.paths:
            is_tight = self._confines_the_repository
        held = {each.argument for each in terms.limits if is_tight(self.real(each), what.limit)}
        arguments = _arguments_to_limit(tool, what)
        if not arguments:
            return None if held else frozenset()
        return frozenset(arguments) - held or None


def _arguments_to_limit(tool: Tool | None, what: Protected) -> tuple[str, ...]:
    if tool is None:
        return ()
    if what.kind == "web":
        return tool.urls
    if what.kind == "files":
        return tool.paths or tool.roots
    if what.kind == "repository":
        return tool.roots or tool.paths
    return (what.argument,) if what.argument in (tool.arguments or ()) else ()


def _is_by_folder(what: Protected) -> bool:
    return what.limit is not None and what.limit.kind in ABOUT_PATHS


def _is_as_bad(effects: Iterable[str], other: str) -> bool:
    return max(map(EFFECTS.index, effects)) >= EFFECTS.index(other)


def mildest_effect(tool: Tool) -> str:
    return min(tool.effects, key=EFFECTS.index)
