"""`--tracked`: everything that the proof read is in the commit that is being made."""

import os
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ...artifacts.git import Repository, repository_root
from ...artifacts.links import follow
from ...artifacts.lock import lock_path, read_lock
from ...artifacts.manifest import MANIFEST, parse_manifest, read_artifact_file
from ...formats.text import shown
from ...model import ids
from ...model.findings import CannotRun, Finding, Location
from ...model.words import listing, quote
from ..project import Project
from ..result import Result


def with_untracked(result: Result, project: Project) -> Result:
    """Adds an error for each input, artifact or lock that the next commit would lack."""
    root = repository_root(Path.cwd())
    if root is None:
        raise CannotRun("this is not a git repository", "run `git init`, or leave `--tracked` out")
    inputs, out = list(_inputs(project)), project.paths.out
    commit = _NextCommit(Repository(root))
    found = [*_untracked_inputs(inputs, commit), *_untracked_artifacts(out, commit)]
    notes = list(result.notes)
    if not out.resolve().is_relative_to(root):
        notes.append("the artifacts lie outside this git repository, so no commit of it has them")
    elif outside := {shown(path) for path in inputs if not path.resolve().is_relative_to(root)}:
        notes.append(f"outside this git repository, so in no commit of it: {listing(outside)}")
    return replace(
        result,
        findings=[*result.findings, *found],
        assumptions=() if found else result.assumptions,
        notes=notes,
    )


class _NextCommit:
    def __init__(self, repository: Repository) -> None:
        self._root = repository.folder
        self._tracked = repository.tracked_files()
        self.changed_submodules = repository.changed_submodules()

    def lacks(self, files: Iterable[Path]) -> list[Path]:
        """The files that git does not track, and the untracked symlinks that lead to any of them."""
        lacking = []
        # A file that is missing has been reported as that.
        for file in filter(os.path.exists, files):
            real, links = follow(file)
            for path in (*links, real):
                if path not in self._tracked and path.is_relative_to(self._root):
                    lacking.append(path)
        return list(dict.fromkeys(lacking))


def _inputs(project: Project) -> Iterator[Path]:
    if project.paths.team:
        yield project.paths.team
    yield from map(Path, project.policy.files)
    for entry in project.policy.catalogs:
        yield project.paths.root / entry.text
    for skill in project.skills:
        if skill.folder:
            yield from (skill.folder / name for name in skill.files)


def _untracked_inputs(inputs: list[Path], commit: _NextCommit) -> Iterator[Finding]:
    for path in commit.lacks(inputs):
        message = f"{quote(shown(path))} is not tracked by git, so a commit lacks it"
        yield _untracked(message, path, _how_to_add(path))
    for submodule in sorted(commit.changed_submodules):
        if used := [path for path in inputs if path.resolve().is_relative_to(submodule)]:
            name = shown(submodule)
            message = f"submodule {quote(name)} has changes that a commit here would lack"
            help = f"commit them there, and run `{shlex.join(['git', 'add', '--', name])}`"
            yield _untracked(message, used[0], help)


def _untracked_artifacts(out: Path, commit: _NextCommit) -> Iterator[Finding]:
    lock = lock_path(out)
    help = _how_to_add(out, lock)
    for agent in read_lock(out).entries:
        if lacking := commit.lacks(_artifact_files(out / agent)):
            message = f"the artifact of {quote(agent)} is not tracked by git, so a commit lacks it"
            yield replace(_untracked(message, lacking[0], help), agent=agent)
    if commit.lacks([lock]):
        yield _untracked("the lock is not tracked by git, so a commit lacks it", lock, help)


def _artifact_files(folder: Path) -> list[Path]:
    file = str(folder / MANIFEST)
    manifest = parse_manifest(read_artifact_file(file), shown(file))
    if manifest is None:
        return []
    return [folder / name for name in (MANIFEST, *manifest.files)]


def _how_to_add(*paths: Path) -> str:
    command = shlex.join(["git", "add", "--", *map(shown, paths)])
    return f"run `{command}`, and see that no `.gitignore` is in the way"


def _untracked(message: str, path: Path, help: str) -> Finding:
    return Finding(rule=ids.UNTRACKED, message=message, at=Location(shown(path)), help=help)
