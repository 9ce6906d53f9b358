"""`amac report`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..load.text import shown
from ..model.findings import CannotRun
from ..proof.assumptions import assumptions
from ..proof.case import Case
from ..proof.prove import Proof
from ..proof.standing import Standing
from ..store.single_file import replace_file
from .build import Build
from .check import check_build
from .explain import every_standing
from .project import AnyPath, open_project
from .result import Result


class Report(NamedTuple):
    """`check`'s result, with every tool that each surface reaches or is denied."""

    result: Result
    proof: Proof
    standings: Mapping[Case, list[Standing]]
    subject: str


def report(*, team: AnyPath | None = None, policy: AnyPath | None = None, out: AnyPath | None = None) -> Report:
    project = open_project(team, policy, out)
    result = check_build(Build(project))
    proof = result.proof
    assert proof is not None
    standings = {case: every_standing(case, proof) for case in proof.graph.subjects}
    subject = " and ".join(shown(path) for path in (project.paths.policy, project.paths.team) if path)
    return Report(replace(result, assumptions=assumptions(proof)), proof, standings, subject)


def save_page(found: Report, page: str, output: AnyPath) -> Result:
    path = Path(output)
    if path.suffix.lower() not in (".html", ".htm"):
        raise CannotRun(
            "the report is a web page, and replaces the file that it is written to", "end its name in `.html`"
        )
    replace_file(path, page.encode(errors="backslashreplace"))
    return replace(found.result, notes=[*found.result.notes, f"wrote {shown(path)}"])
