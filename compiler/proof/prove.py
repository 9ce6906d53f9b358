"""Puts every rule to the graph once for each set of peers, and gives each agent its findings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..model import ids
from ..model.findings import ARTIFACT, THE_AGENT, Finding, editable
from . import helpers, terms
from .credentials import shared_keys
from .graph import Graph
from .rules import RULES
from .servers import with_server_findings
from .subjects import Claim, Peers, Subject

_ORDER = {rule: position for position, rule in enumerate(RULES)}
_NOT_FOR_UNCAPPED = (ids.CAP, ids.AMA_INACTIVE)


class Proof(NamedTuple):
    """`excused` pairs each agent that breaks a rule under an exception with that rule's name."""

    subjects: Sequence[Subject]
    graph: Graph
    findings: list[Finding]
    excused: frozenset[tuple[str, str]] = frozenset()


def prove(claim: Claim, subjects: Sequence[Subject]) -> Proof:
    subjects = with_server_findings(subjects, claim)
    graph = Graph(claim.toolbox, subjects, claim.rules, claim.root)
    findings_of = {peers: sorted(_findings(peers, graph), key=_by_rule) for peers in graph.subjects}
    findings = list(shared_keys(subjects, claim))
    excused = set()
    for subject in subjects:
        agent = subject.agent
        peers = graph.peers_of[agent.name]
        for finding in findings_of[peers]:
            if (agent.name, finding.policy_rule) in claim.excused:
                excused.add((agent.name, str(finding.policy_rule)))
            else:
                findings.append(_for_agent(finding, subject))
    return Proof(
        subjects=subjects,
        graph=graph,
        findings=findings,
        excused=frozenset(excused),
    )


def _by_rule(finding: Finding) -> int:
    """A finding of a runtime's own, under some other id, comes last."""
    return _ORDER.get(finding.rule, len(_ORDER))


def _findings(peers: Peers, graph: Graph) -> Iterator[Finding]:
    for finding in _every_finding(peers, graph):
        if not (peers.is_uncapped and finding.rule in _NOT_FOR_UNCAPPED):
            yield finding


def _every_finding(peers: Peers, graph: Graph) -> list[Finding]:
    found = [_traced_to_policy(finding, peers) for finding in peers.surface.findings]
    found += peers.surface.shortfalls
    found += _broken_rules(peers, graph)
    for helper in graph.helpers[peers]:
        found += helpers.beyond_parent(peers, helper)
        found += list(helpers.as_parents(_broken_rules(helper, graph), helper, peers, told=found))
    return found


def _broken_rules(peers: Peers, graph: Graph) -> Iterator[Finding]:
    for rule in RULES.values():
        yield from rule.check(peers, graph)
    yield from terms.check(peers, graph)


def _traced_to_policy(finding: Finding, peers: Peers) -> Finding:
    """Points a finding about a file at the policy's line, if the file only repeats that."""
    file = (finding.file or "").removeprefix(ARTIFACT)
    path = tuple(filter(None, (peers.role.name, file, finding.tool)))
    finding = replace(finding, path=path)
    if finding.tool is None or not peers.has_policy:
        return finding
    role, tool, at = peers.role, finding.tool, None
    if file == peers.runtime.helper_file:
        if peers.helper and tool in peers.helper.grants:
            at = peers.helper.grants[tool].at
    elif finding.rule == ids.AMA_INACTIVE and tool not in role.grants:
        at = role.denies[tool].at if tool in role.denies else role.at
    return replace(finding, at=editable(at) or finding.at)


def _for_agent(finding: Finding, subject: Subject) -> Finding:
    """Names the agent in a finding, and points it at a line that the user can edit."""
    agent = subject.agent
    at = editable(finding.at) or agent.at
    if at.file.startswith(ARTIFACT):
        at = subject.place(at.file.removeprefix(ARTIFACT), at.line)
    path = (agent.name, *(finding.path or (agent.role.name,)))
    if THE_AGENT in finding.path:
        path = tuple(agent.name if step == THE_AGENT else step for step in finding.path)
    return replace(finding.about(agent.name), at=at, path=path)
