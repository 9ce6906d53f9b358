"""Finds the hidden files that are in git's history, which no sandbox keeps a program from reading."""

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
        self._untracked = cache(lambda top: Repository(top).untracked_names())
        self._matching = cache(self._find_matching)

    def body_of(self, peers: Peers) -> Path:
        guard = peers.surface.guard
        return (self._root / os.path.expanduser(guard.body if guard else "")).resolve()

    def files_under(self, statement: Boundary, peers: Peers) -> Sequence[str]:
        """The files that a statement hides, each from where its pattern starts.

        They are those that git tracks, and those that have not changed since it did.
        """
        if statement.key != "files.hidden":
            return ()
        return self._matching(statement.patterns[0], self.body_of(peers))

    def _find_matching(self, pattern: str, body: Path) -> list[str]:
        from pathspec import GitIgnoreSpec

        top = repository_root(body)
        if top is None:
            return []
        place = place_of(pattern)
        root = place.start(body)
        start = os.path.join(root, "")
        line = "/" + "/".join(place.steps) + ("/**" if place.is_folder else "")
        [found] = GitIgnoreSpec.from_lines([line.lower() if place.steps else "*"]).patterns
        regex = found.regex

        def hidden(files: list[str]) -> list[str]:
            names = (each.removeprefix(start) for each in files if each.startswith(start))
            return [name for name in names if regex and regex.search(name.lower())]

        unchanged = Repository(top).once_committed(
            root / name for name in hidden(self._untracked(top))
        )
        return hidden([*self._tracked(top), *map(str, unchanged)])
