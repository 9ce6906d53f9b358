"""Where a user's files are, given the options that name some of them."""

import os
from pathlib import Path
from typing import NamedTuple

from ..artifacts.lock import read_lock
from ..formats.text import shown
from ..hosts.registry import TEAM_FILE, has_team_members
from ..model import ids
from ..model.findings import BadInput, CannotRun, Finding, Location
from ..model.words import quote

POLICY_FILES = ("amac.yaml", "amac.yml")
AnyPath = str | os.PathLike[str]


class Paths(NamedTuple):
    """`root` is the folder against which the policy's own paths are read."""

    team: Path | None
    policy: Path | None
    out: Path
    root: Path


def locate(team: AnyPath | None, policy: AnyPath | None, out: AnyPath | None) -> Paths:
    policy_file = None if policy is None else Path(policy)
    team_file = _usual_team_file(policy_file) if team is None else Path(team)
    beside = (team_file or policy_file or Path(TEAM_FILE.name)).parent
    if policy_file is None:
        policy_file = _usual_policy_file(beside)
    out_folder = Path(os.path.abspath(beside / "artifacts" if out is None else out))
    if not out_folder.name:
        raise CannotRun("the artifacts need a folder of their own", "name one with `--out`")
    if team_file is None and (team_file := _running_teams_file(out_folder)) and not policy_file:
        return locate(team_file, policy, out)
    root = policy_file.parent if policy_file else beside
    return Paths(team=team_file, policy=policy_file, out=out_folder, root=root)


def locate_in(folder: Path) -> Paths:
    """The project in one folder, whatever the working folder and the environment name."""
    team = folder / TEAM_FILE.name if os.path.lexists(folder / TEAM_FILE.name) else None
    policy = _usual_policy_file(folder)
    if team is None and policy is None:
        message, help = "there is no `amac.yaml` here", "run `amac init` there, or leave it out"
        raise BadInput(
            Finding(rule=ids.POLICY, message=message, at=Location(shown(folder)), help=help)
        )
    return Paths(team, policy, out=Path(os.path.abspath(folder / "artifacts")), root=folder)


def _usual_team_file(policy_file: Path | None) -> Path | None:
    if os.path.lexists(TEAM_FILE.name):
        return Path(TEAM_FILE.name)
    if policy_file and os.path.lexists(policy_file.parent / TEAM_FILE.name):
        return policy_file.parent / TEAM_FILE.name
    return None


def _running_teams_file(out: Path) -> Path | None:
    """The team file that the environment names, unless the artifacts were compiled with no team."""
    named = os.environ.get(TEAM_FILE.variable)
    if not named:
        return None
    compiled = read_lock(out).entries.values()
    if compiled and not has_team_members(entry.runtime for entry in compiled):
        return None
    if not os.path.isfile(named):
        message = f"`{TEAM_FILE.variable}` names {quote(named)}, and there is no such file"
        raise CannotRun(message, "correct or unset it, or pass `--team`")
    return Path(named)


def _usual_policy_file(folder: Path) -> Path | None:
    present = [folder / name for name in POLICY_FILES if os.path.lexists(folder / name)]
    if len(present) > 1:
        message = "there is both an `amac.yaml` and an `amac.yml`"
        at = Location(shown(present[1]))
        raise BadInput(Finding(rule=ids.POLICY, message=message, at=at, help="keep one"))
    return present[0] if present else None
