"""Tells a second team from the one whose artifacts are in a folder. Nothing records which that is."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...artifacts.states import Orphan
from ...formats.text import read_bytes, shown
from ...hosts.registry import TEAM_FILE, has_team_members
from ...model import ids
from ...model.findings import BadInput, Finding
from ...model.team import Team
from ...model.words import listing, quote
from .build import Build


def another_teams_artifacts(build: Build, orphans: list[Orphan]) -> Iterator[Finding]:
    if not has_team_members(orphan.manifest.runtime for orphan in orphans):
        return
    if _is_the_same_team(build, {orphan.name for orphan in orphans}):
        return
    names = listing(orphan.name for orphan in orphans)
    folder = quote(shown(build.folder.out))
    message = f"{folder} has another team's artifacts, and compiling would remove {names}"
    help = "give each team its own `--out`, or pass the right `--team`; `--force` replaces them"
    yield Finding(rule=ids.OTHER_TEAM, message=message, at=build.lock_at, help=help)


def _is_the_same_team(build: Build, leaving: set[str]) -> bool:
    """It has the same leader, and no team file nearby has exactly the members that were compiled."""
    team, paths = build.project.team, build.project.paths
    if team is None or paths.team is None or not build.artifacts[team.name].files:
        return False
    if any(build.artifacts[office].files for office in team.members.keys() - {team.name}):
        return True
    for folder in {paths.out.parent, paths.team.parent}:
        for other in _teams_in(folder):
            if other.name == team.name and leaving.issuperset(other.members.keys() - {other.name}):
                return False
    return True


def _teams_in(folder: Path) -> Iterator[Team]:
    for path in sorted(folder.glob("*.json")):
        with suppress(BadInput, OSError):
            yield TEAM_FILE.load(read_bytes(path), shown(path), findings=[])
