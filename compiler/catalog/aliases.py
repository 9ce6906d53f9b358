"""Catalogs that describe one server, and the tools that have a name in more than one of them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import networkx as nx

from ..model.catalog import ACCESS_CLASSES, Catalog, Tool
from .identity import pairs_at_one_address, same_server
from .places import with_places_of

# For each catalog that has any, some other catalogs.
Relatives = dict[str, tuple[str, ...]]


def find_twins_and_siblings(catalogs: Iterable[Catalog]) -> tuple[Relatives, Relatives]:
    """Twins describe one server. Siblings have one address, and another `env` or key."""
    servers = {catalog.name: catalog.server for catalog in catalogs if catalog.server}
    pairs = set(pairs_at_one_address(servers))
    twins = _joined_by(pair for pair in pairs if same_server(servers[pair[0]], servers[pair[1]]))
    siblings = {}
    for name, others in _joined_by(pairs).items():
        if rest := set(others).difference(twins.get(name, ())):
            siblings[name] = tuple(sorted(rest))
    return twins, siblings


def _joined_by(pairs: Iterable[tuple[str, str]]) -> Relatives:
    graph: nx.Graph[str] = nx.Graph()
    graph.add_edges_from(pairs)
    groups = nx.connected_components(graph)
    return {name: tuple(sorted(names - {name})) for names in groups for name in names}


def find_aliases(
    tools: Iterable[Tool], twins: Mapping[str, tuple[str, ...]]
) -> dict[str, frozenset[str]]:
    """For each tool that has any, its other names."""
    names_of = defaultdict(set)
    for tool in tools:
        if tool.catalog in twins:
            server = min(tool.catalog, *twins[tool.catalog])
            names_of[server, tool.local].add(tool.name)
    aliases = {}
    for names in names_of.values():
        for name in names:
            if len(names) > 1:
                aliases[name] = frozenset(names - {name})
    return aliases


def as_strict_as(tool: Tool, aliases: Iterable[Tool]) -> Tool:
    """The tool with the strictest class, every effect and every place that any of its names has.

    A name that is unreviewed stays so, and changes no other name's class.
    """
    access, effects = tool.access, set(tool.other_effects)
    for alias in aliases:
        tool = with_places_of(alias, tool)
        if access and alias.access:
            access = max(access, alias.access, key=ACCESS_CLASSES.index)
        if alias.effect or alias.access:
            effects |= alias.effects
    return replace(tool, access=access, other_effects=frozenset(effects))
