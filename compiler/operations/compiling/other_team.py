"""Keeps one team's `compile` from removing another's artifacts. The lock records the team's file."""

import os
from collections.abc import Iterator
from pathlib import Path

from ...artifacts.git import repository_root
from ...artifacts.states import Orphan
from ...formats.text import shown
from ...hosts.registry import TEAM_FILE, has_team_members
from ...model import ids
from ...model.findings import Finding
from ...model.words import listing, quote
from ..locate import Paths
from .build import Build

# The lock of this folder leaves out a team file that lies beside it under the usual name.
_USUAL_FOLDER = "artifacts"


def team_to_record(paths: Paths) -> str | None:
    team = _from_the_lock(paths)
    return None if team == _usual_team(paths) else team


def another_teams_artifacts(build: Build, orphans: list[Orphan]) -> Iterator[Finding]:
    if not has_team_members(orphan.manifest.runtime for orphan in orphans):
        return
    if _is_the_same_team(build):
        return
    names = listing(orphan.name for orphan in orphans)
    folder = quote(shown(build.folder.out))
    message = f"{folder} has another team's artifacts, and compiling would remove {names}"
    help = "give each team its own `--out`, or pass the right `--team`; `--force` replaces them"
    yield Finding(rule=ids.OTHER_TEAM, message=message, at=build.lock_at, help=help)


def _is_the_same_team(build: Build) -> bool:
    """Compares team files where both are known, and else asks whether the lock has the team's name."""
    team, paths, lock = build.project.team, build.project.paths, build.folder.lock
    if team is None:
        return False
    recorded, today = lock.team or _usual_team(paths), _from_the_lock(paths)
    if recorded and today and (paths.out.parent / recorded).exists():
        return recorded == today
    return team.name in lock.entries


def _usual_team(paths: Paths) -> str | None:
    return TEAM_FILE.name if paths.out.name == _USUAL_FOLDER else None


def _from_the_lock(paths: Paths) -> str | None:
    """The way to the team file. One outside the project has none that holds on other machines."""
    if paths.team is None:
        return None
    folder = paths.out.parent.resolve()
    file = paths.team.parent.resolve() / paths.team.name
    if not file.is_relative_to(repository_root(folder) or folder):
        return None
    return Path(os.path.relpath(file, folder)).as_posix()
