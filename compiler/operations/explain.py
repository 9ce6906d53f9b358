"""`amac explain` and `amac who-can`."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from ..model.catalog import Selector
from ..model.findings import CannotRun, Finding, Location
from ..proof.assumptions import assumptions
from ..proof.case import Case
from ..proof.prove import Proof
from ..proof.standing import CALLABLE, Standing, exposures, standing
from ..resolve.selectors import Matcher
from ..runtimes.pi.names import spelling
from .build import Build
from .compile import surviving_rollbacks
from .project import AnyPath, Project, open_project
from .result import Result

_ORDER = (*CALLABLE, "dormant", "indirect", None)


class Explanation(NamedTuple):
    """`tools` has the standings that were asked for, by agent. Their paths start at the agent's role."""

    result: Result
    tools: Mapping[str, list[Standing]]


def explain(
    agent: str | None = None,
    tool: str | None = None,
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
) -> Explanation:
    """What each agent, or one, has once the policy is compiled. It answers even where the proof fails."""
    project = open_project(team, policy, out)
    name = None if agent is None else project.agent(agent).name
    result, proof = _as_compiled(project)
    asked = _tools(project, proof, tool) if tool is not None else None
    if name is None:
        return Explanation(result, {each: [] for each in project.agents})
    return Explanation(result, {name: sorted(_standings(proof.graph.case_of[name], proof, asked), key=_place)})


def who_can(
    tool: str, *, team: AnyPath | None = None, policy: AnyPath | None = None, out: AnyPath | None = None
) -> Explanation:
    """The agents from which a path leads to a tool, or to any that a glob or set matches."""
    project = open_project(team, policy, out)
    result, proof = _as_compiled(project)
    asked = _tools(project, proof, tool)
    reached = cache(lambda case: sorted(_standings(case, proof, asked & proof.graph.reach(case)), key=_place))
    return Explanation(result, {name: found for name, case in proof.graph.case_of.items() if (found := reached(case))})


def every_standing(case: Case, proof: Proof) -> list[Standing]:
    return list(_standings(case, proof, None))


def _as_compiled(project: Project) -> tuple[Result, Proof]:
    build = Build(project)
    kept, proof = surviving_rollbacks(build, (), build.prove({}))
    findings = [*project.findings, *proof.findings, *(build.rollback_warning(name, proof) for name in kept)]
    notes = build.notes()
    if build.in_state("stale", "edited"):
        notes.append("this is what the policy compiles to; the checked-in artifacts differ (see `amac check`)")
    return Result(findings, proof, dict.fromkeys(kept, "rolled back"), assumptions(proof), notes), proof


def _tools(project: Project, proof: Proof, selector: str) -> frozenset[str]:
    """Also takes a tool as Pi spells it."""
    toolbox = project.toolbox
    problems: list[Finding] = []
    known = {*toolbox.tools, *(tool for case in proof.graph.subjects for tool in case.held)}
    text = spelling(toolbox).policy.get(selector, selector)
    found = Matcher(known, toolbox.sets, problems)(Selector(text, Location("")))
    if problems:
        raise CannotRun(problems[0].message, problems[0].help)
    return found


def _standings(case: Case, proof: Proof, tools: frozenset[str] | None) -> Iterator[Standing]:
    exposed = exposures(case, proof.graph)
    for tool in exposed.keys() | case.role.denies.keys() if tools is None else tools:
        yield standing(case, proof.graph, tool, exposed.get(tool))


def _place(each: Standing) -> tuple[int, str]:
    return _ORDER.index(each.exposure), each.tool
