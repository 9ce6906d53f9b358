"""Decides whether a rolled-back artifact may stay. No rule of the proof knows of rollbacks.

Such an artifact may have other tools than the policy grants today, and that is all. So it stays
only if it would be proved, were today's role to grant exactly the tools that it has.
"""

from collections.abc import Collection, Iterator, Set
from dataclasses import replace

from ...comparison.surfaces import Side, SurfaceChange, compare
from ...hosts.registry import restricted
from ...model import ids
from ...model.catalog import Toolbox
from ...model.findings import ARTIFACT, Finding, Location, in_artifact
from ...model.roles import Agent, Role, Statement
from ...model.words import listing, quote
from ...proof.prove import Proof, prove
from ...proof.subjects import Subject
from ..project import Project

# The rules that compare an artifact's tools with its role's grants.
_ABOUT_GRANTS = (ids.UNGRANTED_TOOL, ids.UNREACHABLE)
_NOT_HELD = (None, "indirect")


def judge_rollbacks(proof: Proof, project: Project, names: Collection[str]) -> Proof:
    """The proof without the findings that only say that the named agents have other grants."""
    if not names:
        return proof
    subjects = [
        each._replace(agent=_granted_what_it_has(each, project.toolbox))
        if each.agent.name in names
        else each
        for each in proof.subjects
    ]
    standing = [
        finding
        for finding in proof.findings
        if finding.agent not in names
        or (finding.severity == "error" and finding.rule not in _ABOUT_GRANTS)
    ]
    refused = _refused_grants(
        [each.agent for each in subjects if each.agent.name in names], project
    )
    known = set(map(_fault, standing))
    for finding in (*prove(project.claim, subjects).findings, *refused):
        # The warning about the rollback already says that `listing_tokens` differs.
        if _fault(finding) not in known and finding.rule != ids.LISTING:
            known.add(_fault(finding))
            standing.append(finding)
    return proof._replace(findings=standing)


def _fault(finding: Finding) -> tuple[object, ...]:
    return finding.agent, finding.rule, finding.severity, finding.message


def _granted_what_it_has(subject: Subject, toolbox: Toolbox) -> Agent:
    """Today's agent with the artifact's grants. Every safeguard of its roles stays."""
    agent, surface = subject.agent, subject.surface
    tools = surface.held - (surface.added - agent.role.grants.keys())
    role = _granting(tools, agent.role, in_artifact(subject.runtime.main_file), toolbox)
    helper = None
    if card := surface.helper:
        undeclared = Role(name=card.file, profile=role.profile, cap=role.cap)
        helper = _granting(card.tools, agent.helper or undeclared, in_artifact(card.file), toolbox)
    mode = agent.uncapped_mode if surface.mode == agent.uncapped_mode else None
    return replace(agent, role=role, helper=helper, uncapped_mode=mode)


def _granting(tools: Set[str], role: Role, at: Location, toolbox: Toolbox) -> Role:
    """The role with these grants. The artifact pins its own skills, whose needs are still proved."""
    grants = {}
    for tool in tools & toolbox.tools.keys():
        grants[tool] = role.grants.get(tool) or Statement(
            role=role.name,
            key="allow",
            selector=tool,
            at=at,
            tools=frozenset([tool]),
            built_in=False,
        )
    return replace(role, grants=grants, skills={})


def _refused_grants(agents: list[Agent], project: Project) -> Iterator[Finding]:
    """The errors that `compile` would give before the proof, if the policy had those grants too."""
    widened = []
    for agent in agents:
        today = project.agents[agent.name]
        if agent.role.grants.keys() - today.role.grants.keys():
            role = replace(today.role, grants={**agent.role.grants, **today.role.grants})
            widened.append(replace(today, role=role))
    found: list[Finding] = []
    restricted(widened, project.toolbox, found)
    for finding in found:
        if finding.severity == "error" and finding not in project.findings:
            is_placed = finding.at and not finding.at.file.startswith(ARTIFACT)
            yield finding if is_placed else replace(finding, at=None)


def with_way_out(finding: Finding) -> Finding:
    """Gives an error about a rolled-back artifact the ways to end it, since editing is none."""
    if finding.severity != "error":
        return finding
    name = finding.agent
    change = "check out the policy and its catalogs from that revision too"
    if finding.rule == ids.DENIED_TOOL:
        change = f"lift the later `deny` of {quote(finding.tool)}, or {change}"
    elif finding.rule == ids.AMA_INACTIVE:
        change = f"give it `mode: traditional`, or {change}"
    help = f"its artifact is rolled back: {change}, then compile; "
    help += f"or restore its body with `amac apply --undo {name}`; "
    help += f"or end the rollback with `amac compile --force --agent {name}`"
    return replace(finding, help=help)


def rollback_warning(name: str, today: Side, rolled_back: Side, at: Location) -> Finding:
    differences = "; ".join(_differences(compare(today, rolled_back)))
    force = f"amac compile --force --agent {name}"
    return Finding(
        rule=ids.ROLLED_BACK,
        message=f"the artifact of {quote(name)} is rolled back: {differences}",
        at=at,
        help=f"make the policy agree, or end the rollback with `{force}`",
        severity="warning",
        agent=name,
    )


def _differences(change: SurfaceChange) -> list[str]:
    extra, lacking = [], []
    for each in change.tools:
        if each.before in _NOT_HELD and each.after not in _NOT_HELD:
            extra.append(each.tool)
        elif each.after in _NOT_HELD and each.before not in _NOT_HELD:
            lacking.append(each.tool)
    found = []
    if extra:
        found.append(f"it has {listing(extra, 30)}, which the policy no longer grants")
    if lacking:
        found.append(f"it lacks {listing(lacking, 30)}")
    found += [*change.openings, *change.notes][:3]
    return found or ["it has the tools that the policy grants"]
