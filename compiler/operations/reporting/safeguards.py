"""The policy's own rules, tests, exceptions and trusted tools, as the report lists them."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...model import ids
from ...model.catalog import Toolbox
from ...model.findings import Finding, Location
from ...model.policy import ExceptionSpec, TestSpec
from ...model.roles import Rule
from ...model.words import listing, quote, whole_lists
from ...proof.accepted import Trust, trusts
from ...proof.prove import Proof
from ..project import Project


class Safeguard(NamedTuple):
    """`kind` is `rule`, `test`, `exception` or `trusted`. An exception `holds` while it is in force.

    `title` and `detail` put names in backticks, as messages do.
    """

    kind: str
    title: str
    detail: str
    at: Location | None
    holds: bool


def safeguards_of(project: Project, proof: Proof, findings: Sequence[Finding]) -> list[Safeguard]:
    with whole_lists():
        rules = _rules(project.rules, proof, findings)
        tests = [_test(test.spec, findings) for test in project.tests]
        exceptions = [_exception(each, findings) for each in project.policy.exceptions]
        return [*rules, *tests, *exceptions, *map(_trust, trusts(proof.graph))]


def _rules(rules: Sequence[Rule], proof: Proof, findings: Sequence[Finding]) -> Iterable[Safeguard]:
    """Each rule with its verdict. Two rules with one name fail together."""
    broken = {finding.policy_rule for finding in findings}
    for rule in rules:
        detail = _meaning(rule, proof.graph.toolbox)
        if excused := [agent for agent, name in proof.excused if name == rule.name]:
            detail += f" An exception excuses {listing(excused)}."
        yield Safeguard(
            kind="rule",
            title=rule.name,
            detail=detail,
            at=rule.at,
            holds=rule.name not in broken,
        )


def _test(test: TestSpec, findings: Sequence[Finding]) -> Safeguard:
    expectations = []
    if test.role:
        expectations.append(f"has role {quote(test.role.text)}")
    if test.can:
        expectations.append(f"can call {listing(each.text for each in test.can)}")
    if test.cannot:
        expectations.append(f"cannot reach {listing(each.text for each in test.cannot)}")
    words = [*filter(None, [test.role]), *test.can, *test.cannot]
    if call := test.call:
        arguments = quote(json.dumps(call.arguments, ensure_ascii=False))
        expectations.append(
            f"gets {quote(call.verdict.text)} for {quote(call.tool.text)} with {arguments}"
        )
        words += [call.tool, call.verdict]
    if attempt := test.attempt:
        expectations.append(attempt.words)
        words.append(attempt.verdict)
    failing = {finding.at for finding in findings if finding.rule == ids.POLICY_TEST}
    return Safeguard(
        kind="test",
        title=quote(test.agent.text),
        detail=f"It {', and '.join(expectations)}.",
        at=test.at,
        holds=failing.isdisjoint(word.at for word in words),
    )


def _exception(exception: ExceptionSpec, findings: Sequence[Finding]) -> Safeguard:
    ended = {finding.at for finding in findings if finding.rule == ids.EXPIRED}
    return Safeguard(
        kind="exception",
        title=exception.why,
        detail=f"{exception.words}.",
        at=exception.at,
        holds=exception.until_at not in ended,
    )


def _trust(trust: Trust) -> Safeguard:
    return Safeguard(
        kind="trusted",
        title=listing(trust.tools),
        detail=f"The policy lets {listing(trust.agents)} go round its safeguards in this way.",
        at=None,
        holds=True,
    )


def _meaning(rule: Rule, toolbox: Toolbox) -> str:
    exempt = []
    if rule.exempt_roles:
        exempt.append(f"role {listing(rule.exempt_roles)}")
    if rule.exempt_agents:
        exempt.append(f"agent {listing(rule.exempt_agents)}")
    who = "Nobody"
    if exempt:
        who += f" but {' and '.join(exempt)}"
    entries = [listing(toolbox.in_few_names(entry)) for entry in rule.entries]
    unless_asked = "A tool that a person must agree to does not count."
    if rule.kind == "reach":
        return f"{who} may reach {entries[0]}."
    if rule.kind == "separate":
        return f"{who} may reach more than 1 of these: {'; '.join(entries)}."
    if rule.kind == "never_all":
        return f"{who} may reach a tool from each of these groups: {'; '.join(entries)}. {unless_asked}"
    return f"{who} may both get what {entries[0]} returned, by any route, and reach {entries[1]}. {unless_asked}"
