"""Runs every rule once for each case, and gives each of its agents the findings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..load.built_in import FOLDER
from ..model.catalog import Toolbox
from ..model.findings import Finding
from ..model.roles import Rule
from ..model.surface import HELPER, Defect
from ..model.words import quote
from .case import Breach, Case, Subject
from .graph import Graph
from .rules import RULES


class Proof(NamedTuple):
    """`dated` holds, for each rolled-back agent, how its artifact differs from today's grants."""

    subjects: Sequence[Subject]
    graph: Graph
    findings: list[Finding]
    dated: Mapping[str, list[Finding]]


def prove(toolbox: Toolbox, rules: Sequence[Rule], subjects: Sequence[Subject]) -> Proof:
    graph = Graph(toolbox, subjects)
    breaches = {case: list(_breaches(case, graph, rules)) for case in graph.subjects}
    findings: list[Finding] = []
    dated = defaultdict(list)
    for subject in subjects:
        name = subject.agent.name
        for rule, breach in breaches[graph.case_of[name]]:
            if name in breach.exempt:
                continue
            if not breach.dated or subject.stance == "current":
                findings.append(_finding(rule, breach, subject))
            elif subject.stance == "rolled-back":
                dated[name].append(_finding(rule, breach, subject))
    return Proof(subjects, graph, findings, dated)


def _breaches(case: Case, graph: Graph, rules: Sequence[Rule]) -> Iterator[tuple[str, Breach]]:
    for name, rule in RULES.items():
        yield from ((name, _from_defect(case, defect)) for defect in case.surface.defects if defect.rule == name)
        yield from ((name, breach) for breach in rule.check(case, graph, rules))


def _from_defect(case: Case, defect: Defect) -> Breach:
    """The file is at fault, unless it only says what the policy told it to."""
    role, at = case.role, None
    if defect.tool and case.stance == "current":
        if defect.file == HELPER:
            grant = case.helper.grants.get(defect.tool) if case.helper else None
            at = grant.at if grant else None
        elif defect.rule == "ama-inactive" and defect.tool not in role.grants:
            at = role.denies[defect.tool].at if defect.tool in role.denies else role.at
    path = (role.name, defect.file, *filter(None, [defect.tool]))
    return Breach(defect.message, defect.help, defect.tool, at, defect.file, defect.line, path, dated=defect.dated)


def _finding(rule: str, breach: Breach, subject: Subject) -> Finding:
    agent, at = subject.agent, breach.at
    if at is None or at.file.startswith(FOLDER):
        at = subject.place(breach.file, breach.line) if breach.file else agent.at
    return Finding(
        rule,
        f"{quote(agent.name)} {breach.message}",
        at,
        breach.help,
        breach.severity,
        agent.name,
        breach.tool,
        (agent.name, *(breach.path or (agent.role.name,))),
        breach.related,
    )
