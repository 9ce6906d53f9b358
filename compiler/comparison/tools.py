"""Matches the tools of two toolboxes by real server, and by the server's own name for each."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from ..catalog.identity import pairs_at_one_address, same_server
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
    successors = {kind: frozenset([kind]) for kind in HOST_TOOLS}
    for name, later in match_catalogs(old, new).successors.items():
        for tool in old.catalogs[name].tools.values():
            found = [each.tool_called(tool.local) for each in later]
            names = [each.name for each in found if each and not each.gone]
            successors[tool.name] = _without_aliases(names, tool.name, new)
    return ToolMatch(old=old, new=new, successors=successors)


def _without_aliases(names: list[str], old_name: str, new: Toolbox) -> frozenset[str]:
    """Leaves out the other names of a tool that keeps its own: the proof binds them with it."""
    if old_name in names:
        if not new.tools[old_name].on_server:
            return frozenset([old_name])
        return frozenset(names) - new.aliases.get(old_name, frozenset())
    return frozenset(names)
