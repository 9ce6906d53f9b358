"""What `compile` tells the user beside the proof: what costs too much, and what looks mistyped."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...hosts.registry import RUNTIMES
from ...model.limits import ABOUT_PATHS
from ...model.words import listing, nearest, quote
from ...proof.graph import Graph

_MOST_NAMES = 4


def cost_advice(graph: Graph) -> Iterator[str]:
    """One line in all, with the agents that have each cause."""
    by_cause: dict[str, list[str]] = defaultdict(list)
    for peers in graph.subjects:
        if cause := RUNTIMES[peers.runtime.name].why_it_costs_more(peers.surface, graph.toolbox):
            by_cause[cause] += graph.agents_of(peers)
    parts = [f"{listing(names, _MOST_NAMES)} ({cause})" for cause, names in by_cause.items()]
    if parts:
        yield f"a request costs more tokens than in traditional mode for {'; '.join(parts)}"


def folder_advice(graph: Graph, root: Path) -> Iterator[str]:
    """A folder may well be absent here, so only one that is nearly another's name is pointed out.

    It matters most under `not_under`, where a typo protects nothing.
    """
    folders: set[tuple[str, str, str]] = set()
    for peers in graph.subjects:
        for statement in peers.role.limits:
            for limit in statement.limits:
                if limit.kind in ABOUT_PATHS:
                    folders.update((limit.kind, limit.base, folder) for folder in limit.values)
    for kind, base, folder in sorted(folders):
        if suggestion := _nearest_existing(root / base / os.path.expanduser(folder)):
            yield f"{quote(f'{kind}: {folder}')} names nothing that exists; {suggestion}"


def _nearest_existing(path: Path) -> str | None:
    for part in (*reversed(path.parents), path):
        if not os.path.lexists(part):
            try:
                return nearest(part.name, sorted(os.listdir(part.parent)))
            except OSError:
                return None
    return None
