"""What `compile` tells the user beside the proof: what costs too much, and what looks mistyped."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...model.limits import ABOUT_PATHS
from ...model.words import listing, nearest, quote
from ...proof.graph import Graph

_MOST_NAMES = 4


def cost_advice(graph: Graph) -> Iterator[str]:
    """A line that names the agents whose requests cost more than with every tool direct, and why."""
    by_baseline: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for peers in graph.subjects:
        tokens = peers.runtime.tokens(peers.surface, graph.toolbox)
        if tokens.why_more:
            by_baseline[tokens.baseline][tokens.why_more] += graph.agents_of(peers)
    for baseline, by_cause in by_baseline.items():
        parts = [f"{listing(names, _MOST_NAMES)} ({cause})" for cause, names in by_cause.items()]
        yield f"a request costs more tokens than {baseline} for {'; '.join(parts)}"


def folder_advice(graph: Graph, root: Path) -> Iterator[str]:
    """Points out each limit's folder that is missing, and is nearly the name of one that exists."""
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
