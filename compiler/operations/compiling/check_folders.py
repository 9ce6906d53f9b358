"""`amac check` with a baseline, or of several folders."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...model import ids
from ...model.findings import AmacError, Finding, Location
from ...policy.baseline import Baseline
from ..locate import AnyPath, locate_in
from ..project import Project, load_project, open_project
from ..result import Result
from .baseline import hold, load_baseline
from .build import Build
from .check import check_committed


class Checked(NamedTuple):
    """One folder's result. `weakened` and `skipped` name safeguards of the baseline."""

    folder: str
    result: Result
    weakened: Sequence[str] = ()
    skipped: Sequence[str] = ()


def check_folders(
    folders: Sequence[AnyPath] = (),
    baseline: AnyPath | None = None,
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    strict: bool = False,
    tracked: bool = False,
) -> list[Checked]:
    """With no folder it checks the project that `check` would. A fault in one stops no other."""
    held_to = None if baseline is None else load_baseline(Path(baseline))
    check = partial(_check, baseline=held_to, strict=strict, tracked=tracked)
    if not folders:
        project = open_project(team, policy, out)
        return [check(project.paths.root.resolve().name, project)]
    distinct = {Path(folder).resolve(): Path(folder) for folder in folders}
    return [_or_its_fault(folder, check) for folder in distinct.values()]


def _or_its_fault(folder: Path, check: Callable[[str, Project], Checked]) -> Checked:
    name = folder.as_posix() if folder.name else folder.resolve().name
    try:
        return check(name, load_project(locate_in(folder)))
    except AmacError as error:
        return Checked(name, Result(error.findings))
    except OSError as error:
        at, cause = Location(str(error.filename or folder)), str(error.strerror or error).lower()
        finding = Finding(rule=ids.CANNOT_READ, message=cause, at=at, help="check the path")
        return Checked(name, Result([finding]))


def _check(
    name: str, project: Project, baseline: Baseline | None, strict: bool, tracked: bool
) -> Checked:
    result = check_committed(Build(project), strict, tracked)
    if baseline is None:
        return Checked(name, result)
    assert result.proof is not None
    holding = hold(baseline, project, result.proof)
    findings = [*result.findings, *(_in_the_repository(each, project) for each in holding.findings)]
    return Checked(name, replace(result, findings=findings), holding.weakened, holding.skipped)


def _in_the_repository(finding: Finding, project: Project) -> Finding:
    """Points a finding at the agent, if its line is in a file that the repository cannot change."""
    if finding.at and project.paths.root.resolve() in Path(finding.at.file).resolve().parents:
        return finding
    related = [("the baseline says so here", finding.at)] if finding.at else []
    at = project.agents[str(finding.agent)].at
    return replace(finding, at=at, related=(*related, *finding.related))
