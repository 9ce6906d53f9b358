"""Matches the tools of two toolboxes by real server, and by the server's own name for each."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from ..catalog.identity import pairs_at_one_address, same_program, same_server
from ..model.catalog import Catalog, Toolbox
from ..model.host_tools import HOST_TOOLS
from ..model.server import Server
from ..model.weakening import ToolMatch


class CatalogMatch(NamedTuple):
    """`successors` has, for each old catalog, the new ones that are held to its safeguards.

    `gone` and `added` are the catalogs whose server only the old side has, or only the new.
    """

    successors: Mapping[str, list[Catalog]]
    gone: list[Catalog]
    added: list[Catalog]


@lru_cache(maxsize=8)
def match_catalogs(old: Toolbox, new: Toolbox) -> CatalogMatch:
    pairs = sorted({*_of_one_server(old, new), *_with_no_server(old, new)})
    successors: dict[str, list[Catalog]] = {name: [] for name in old.catalogs}
    for was, now in pairs:
        successors[was].append(new.catalogs[now])
    matched = {now for _, now in pairs}
    gone = [each for name, each in old.catalogs.items() if not successors[name]]
    added = {name: each for name, each in new.catalogs.items() if name not in matched}
    # A catalog that starts another server is reported as that. Comparing it too only finds more.
    for catalog in gone:
        if catalog.name in added:
            successors[catalog.name].append(added[catalog.name])
    return CatalogMatch(successors=successors, gone=gone, added=list(added.values()))


def _of_one_server(old: Toolbox, new: Toolbox) -> Iterator[tuple[str, str]]:
    servers: dict[str, Server] = {}
    for side, toolbox in (("old:", old), ("new:", new)):
        servers |= {
            side + name: each.server for name, each in toolbox.catalogs.items() if each.server
        }
    for pair in pairs_at_one_address(servers):
        now, was = sorted(pair)
        if (
            was.startswith("old:")
            and now.startswith("new:")
            and same_server(servers[was], servers[now])
        ):
            yield was.removeprefix("old:"), now.removeprefix("new:")


def _with_no_server(old: Toolbox, new: Toolbox) -> Iterator[tuple[str, str]]:
    """Any two catalogs of the host's own tools may describe the same ones."""
    candidates = [each for each in new.catalogs.values() if not each.server]
    for was in old.catalogs.values():
        for now in () if was.server else candidates:
            if was.name == now.name or was.kind == now.kind == "host":
                yield was.name, now.name


@lru_cache(maxsize=8)
def match_tools(old: Toolbox, new: Toolbox) -> ToolMatch:
    return _by_own_names(old, new, match_catalogs(old, new).successors)


def match_widely(old: Toolbox, new: Toolbox) -> ToolMatch:
    """Also matches each server that is none of the old ones, and may be one started another way."""
    exact = match_catalogs(old, new)
    gone = {catalog.name for catalog in exact.gone}
    servers = {}
    for name, was in old.catalogs.items():
        servers[name] = [now for now in exact.added if _may_be_one_program(was, now)]
        servers[name] += [] if name in gone else exact.successors[name]
    return _by_own_names(old, new, servers)


def _may_be_one_program(was: Catalog, now: Catalog) -> bool:
    """Whether the two have a tool in common, and also its definition, a program or a name."""
    pairs = [(tool, now.tool_called(tool.local)) for tool in was.tools.values()]
    shared = [(one.digest, other.digest) for one, other in pairs if other]
    if not (shared and was.server and now.server):
        return False
    is_defined_alike = any(one and one == other for one, other in shared)
    return is_defined_alike or was.name == now.name or same_program(was.server, now.server)


def _by_own_names(old: Toolbox, new: Toolbox, servers: Mapping[str, list[Catalog]]) -> ToolMatch:
    successors = {kind: frozenset([kind]) for kind in HOST_TOOLS}
    for name, later in servers.items():
        for tool in old.catalogs[name].tools.values():
            found = [each.tool_called(tool.local) for each in later]
            names = [each.name for each in found if each and not each.gone]
            successors[tool.name] = _without_aliases(names, tool.name, new)
    return ToolMatch(old=old, new=new, successors=successors, servers=servers)


def _without_aliases(names: list[str], old_name: str, new: Toolbox) -> frozenset[str]:
    """Leaves out the other names of a tool that keeps its own: the proof binds them with it."""
    if old_name in names:
        if not new.tools[old_name].on_server:
            return frozenset([old_name])
        return frozenset(names) - new.aliases.get(old_name, frozenset())
    return frozenset(names)
