"""`amac report`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...artifacts.single_file import replace_file
from ...formats.text import shown
from ...hosts.registry import assumptions
from ...model.findings import CannotRun
from ...model.host_tools import KIND_BY_PLAIN_NAME
from ...model.words import whole_lists
from ...proof.prove import Proof
from ..compiling.build import Build
from ..compiling.check import check_committed
from ..project import AnyPath, open_project
from ..result import Result
from ..reviewing.explain import tools_matching
from .origin import Origin, origin_of
from .rows import Row, rows_of
from .safeguards import Safeguard, safeguards_of


class Report(NamedTuple):
    """`check`'s result, what it is about, and every tool that each agent reaches or is denied.

    `assumptions` name every agent, and are there even if the proof fails.
    """

    result: Result
    proof: Proof
    origin: Origin
    safeguards: list[Safeguard]
    assumptions: Sequence[str]
    rows: list[Row]
    # The tools that `who-can` counts for each name of a set.
    sets: Mapping[str, frozenset[str]]


def report(
    *, team: AnyPath | None = None, policy: AnyPath | None = None, out: AnyPath | None = None
) -> Report:
    project = open_project(team, policy, out)
    build = Build(project)
    result = check_committed(build)
    proof = result.proof
    assert proof is not None
    # Findings are also about what the policy would compile to, so the matrix must show that too.
    compiled = proof
    if not all(artifact.same for artifact in build.artifacts.values()):
        compiled = build.prove({})
    with whole_lists():
        assumed = assumptions(proof)
        rows = rows_of(proof.graph, compiled.graph, result.findings)
    return Report(
        result=result,
        proof=proof,
        origin=origin_of(build),
        safeguards=safeguards_of(project, proof, result.findings),
        assumptions=assumed,
        rows=rows,
        sets={name: tools_matching(name, proof.graph) for name in _set_names(proof)},
    )


def _set_names(proof: Proof) -> list[str]:
    covers = proof.graph.toolbox.covers
    return sorted(["web", *KIND_BY_PLAIN_NAME, *(name for name, tools in covers.items() if tools)])


def save_page(found: Report, page: str, output: AnyPath) -> Result:
    path = Path(output)
    if path.suffix.lower() not in (".html", ".htm"):
        raise CannotRun(
            "the report is a web page, and replaces the file that it is written to",
            "end its name in `.html`",
        )
    replace_file(path, page.encode(errors="backslashreplace"))
    return replace(found.result, notes=[*found.result.notes, f"wrote {shown(path)}"])
