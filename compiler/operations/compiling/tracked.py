"""`--tracked`: what was proved is in the commit that is being made."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...artifacts.git import repository_root, tracked_files
from ...artifacts.lock import lock_path, read_lock
from ...artifacts.manifest import MANIFEST, parse_manifest, read_artifact_file
from ...formats.text import shown
from ...model import ids
from ...model.findings import CannotRun, Finding, Location
from ...model.words import quote
from ..locate import AnyPath, locate
from ..result import Result


def with_untracked(
    result: Result, team: AnyPath | None, policy: AnyPath | None, out: AnyPath | None
) -> Result:
    """The result, with an error for each artifact that git does not track, and for the lock."""
    folder = locate(team, policy, out).out
    root = repository_root(Path.cwd())
    if root is None:
        raise CannotRun("this is not a git repository", "run `git init`, or leave `--tracked` out")
    if not folder.resolve().is_relative_to(root):
        note = "the artifacts lie outside this git repository, so no commit of it has them"
        return replace(result, notes=[*result.notes, note])
    found = list(_untracked(folder, tracked_files(root)))
    if not found:
        return result
    return replace(result, findings=[*result.findings, *found], assumptions=())


def _untracked(out: Path, tracked: set[Path]) -> Iterator[Finding]:
    def is_left_out(file: Path) -> bool:
        # A file that is missing has been reported as that.
        return os.path.lexists(file) and file.parent.resolve() / file.name not in tracked

    lock = lock_path(out)
    command = shlex.join(["git", "add", "--", shown(out), shown(lock)])
    help = f"run `{command}`, and see that no `.gitignore` leaves them out"
    for agent in read_lock(out).entries:
        left_out = list(filter(is_left_out, _files(out / agent)))
        if left_out:
            message = f"the artifact of {quote(agent)} is not tracked by git, so a commit lacks it"
            at = Location(shown(left_out[0]))
            yield Finding(rule=ids.UNTRACKED, message=message, at=at, help=help, agent=agent)
    if is_left_out(lock):
        message = "the lock is not tracked by git, so a commit lacks it"
        yield Finding(rule=ids.UNTRACKED, message=message, at=Location(shown(lock)), help=help)


def _files(folder: Path) -> list[Path]:
    file = str(folder / MANIFEST)
    manifest = parse_manifest(read_artifact_file(file), shown(file))
    if manifest is None:
        return []
    return [folder / name for name in (MANIFEST, *manifest.files)]
