"""Which files a report is about, and whether a commit has them as they were read."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ...artifacts.history import Commit
from ...artifacts.lock import content_digest, lock_path
from ...artifacts.manifest import as_lf, digest
from ...formats.text import read_bytes, shown
from ...model.findings import CannotRun
from ...policy.include import Source
from ..compiling.build import Build
from ..project import load_project


class Origin(NamedTuple):
    """`commit` is None where git has none. `uncommitted` has the files that differ from it.

    `digest` covers the name and bytes of every file that was read from `artifacts`, if any was.
    """

    inputs: list[str]
    artifacts: str
    digest: str | None
    commit: str | None = None
    uncommitted: tuple[str, ...] = ()


def origin_of(build: Build) -> Origin:
    paths = build.project.paths
    inputs = _inputs(build)
    artifacts = {}
    for agent, artifact in build.artifacts.items():
        for name, data in artifact.files.items():
            artifacts[f"{agent}/{name}"] = data
    digests = {name: digest(data) for name, data in artifacts.items()}
    origin = Origin(
        inputs=[shown(path) for path in inputs],
        artifacts=shown(paths.out),
        digest=content_digest(digests) if digests else None,
    )
    try:
        head = Commit("HEAD", paths.root)
    except CannotRun:
        return origin
    uncommitted = [path for path in inputs if not _is_committed(path, head)]
    if not _are_committed(artifacts, paths.out, head):
        uncommitted.append(paths.out)
    if not _is_committed(lock_path(paths.out), head):
        uncommitted.append(lock_path(paths.out))
    return origin._replace(commit=head.id, uncommitted=tuple(map(shown, uncommitted)))


def _inputs(build: Build) -> list[Path]:
    """The team file, the policy and whatever that names: loading them again shows which they are."""
    opened = []

    def read(path: Path) -> bytes:
        opened.append(path)
        return read_bytes(path)

    load_project(build.project.paths, Source(read=read))
    return list(dict.fromkeys(opened))


def _is_committed(path: Path, head: Commit) -> bool:
    try:
        return head.covers(path) and as_lf(head.read(path)) == as_lf(read_bytes(path))
    except FileNotFoundError:
        return False


def _are_committed(files: Mapping[str, bytes], out: Path, head: Commit) -> bool:
    if not head.covers(out):
        return False
    committed = head.tree(out)
    return all(name in committed and as_lf(committed[name]) == data for name, data in files.items())
