"""Catalogs that describe one server, and the tools that have a name in more than one of them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations

import networkx as nx

from ..model.catalog import ACCESS_CLASSES, Catalog, Tool
from .identity import same_server
from .places import with_places_of


def find_twins(catalogs: Iterable[Catalog]) -> dict[str, tuple[str, ...]]:
    """For each catalog that has any, the others that describe its server."""
    servers = {catalog.name: catalog.server for catalog in catalogs if catalog.server}
    graph: nx.Graph[str] = nx.Graph()
    for one, other in combinations(servers, 2):
        if same_server(servers[one], servers[other]):
            graph.add_edge(one, other)
    twins = {}
    for names in nx.connected_components(graph):
        for name in names:
            twins[name] = tuple(sorted(names - {name}))
    return twins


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

    An unreviewed name says nothing about the class, and nothing grants it.
    """
    access, effects = tool.access, set(tool.other_effects)
    for alias in aliases:
        tool = with_places_of(alias, tool)
        if access and alias.access:
            access = max(access, alias.access, key=ACCESS_CLASSES.index)
        if alias.effect or alias.access:
            effects |= alias.effects
    return replace(tool, access=access, other_effects=frozenset(effects))
