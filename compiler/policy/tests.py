"""The policy's `tests`, with every name looked up."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..catalog.selectors import Matcher
from ..model import ids
from ..model.catalog import Toolbox, Word
from ..model.findings import Finding
from ..model.host_tools import HOST_TOOLS
from ..model.policy import TestSpec
from ..model.roles import Agent, with_subagents
from ..model.words import quote
from .agents import unknown_agent
from .roles import Roles


class Test(NamedTuple):
    """`can` and `cannot` have the tools of each selector."""

    spec: TestSpec
    can: Mapping[Word, frozenset[str]]
    cannot: Mapping[Word, frozenset[str]]


def resolve_tests(
    specs: Sequence[TestSpec],
    toolbox: Toolbox,
    roles: Roles,
    agents: Mapping[str, Agent] | None,
    findings: list[Finding],
) -> list[Test]:
    """Looks up the names in each test. Agents' names are not checked if `agents` is None."""
    matcher = Matcher(toolbox.tools, toolbox.covers, findings)
    named = with_subagents((agents or {}).values())
    tests = []
    for spec in specs:
        if agents is not None and spec.agent.text not in named:
            findings.append(unknown_agent(spec.agent, named))
        if spec.role:
            roles.known(spec.role)
        if spec.call:
            findings += _not_one_tool(spec.call.tool, matcher, toolbox)
        can = {selector: matcher.match(selector) for selector in spec.can}
        cannot = {selector: matcher.match(selector) for selector in spec.cannot}
        tests.append(Test(spec=spec, can=can, cannot=cannot))
    return tests


def _not_one_tool(name: Word, matcher: Matcher, toolbox: Toolbox) -> Iterator[Finding]:
    """Reports a `call` of a glob or set. The matcher reports a name that matches nothing."""
    if matcher.match(name) and name.text not in toolbox.tools and name.text not in HOST_TOOLS:
        message = f"`call` takes one tool's name, not {quote(name.text)}"
        yield Finding(
            rule=ids.POLICY_TEST, message=message, at=name.at, help="write a test for each"
        )
