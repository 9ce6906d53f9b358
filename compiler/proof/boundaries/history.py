"""Finds the hidden files that git tracks. No sandbox keeps a program from reading their history."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ...artifacts.git import Repository, repository_root
from ...model.boundaries import Boundary
from ..graph import Graph
from ..subjects import Peers
from .paths import place_of


class History:
    """One for a graph, by `graph.once`. It asks git only about a body that has something to hide."""

    def __init__(self, graph: Graph) -> None:
        self._root = graph.root
        self._tracked = cache(lambda top: sorted(map(str, Repository(top).indexed_files())))
        self._matching = cache(self._find_matching)

    def body_of(self, peers: Peers) -> Path:
        guard = peers.surface.guard
        return (self._root / os.path.expanduser(guard.body if guard else "")).resolve()

    def files_under(self, statement: Boundary, peers: Peers) -> Sequence[str]:
        """The tracked files that a statement hides, each from where its pattern starts."""
        if statement.key != "files.hidden":
            return ()
        return self._matching(statement.patterns[0], self.body_of(peers))

    def _find_matching(self, pattern: str, body: Path) -> list[str]:
        from pathspec import GitIgnoreSpec

        top = repository_root(body)
        if top is None:
            return []
        place = place_of(pattern)
        root = {".": body, "~": Path.home().resolve(), "/": Path("/")}[place.root]
        start = os.path.join(root, "")
        names = [each.removeprefix(start) for each in self._tracked(top) if each.startswith(start)]
        line = "/" + "/".join(place.steps) + ("/**" if place.is_folder else "")
        spec = GitIgnoreSpec.from_lines([line.lower() if place.steps else "*"])
        return [name for name in names if spec.match_file(name.lower())]
