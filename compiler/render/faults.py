"""Findings as a person reads them: one fault for all the agents that share it, and causes first."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from ..model import ids
from ..model.findings import Finding
from ..model.words import natural, quote

_MOST_TOOLS_APART = 3
# What follows from any change to the policy, until it is compiled and added to git.
_NOT_COMPILED = (ids.STALE, ids.ORPHANED, ids.UNTRACKED)
# What a role causes in the files of each of its agents. Any other fault there is that file's own.
_FROM_A_ROLE = (
    ids.STALE,
    ids.UNTRACKED,
    ids.CAP,
    ids.AMA_INACTIVE,
    ids.UNREACHABLE,
    ids.UNGRANTED_TOOL,
    ids.PRIVILEGED_ROUTE,
    ids.LIMIT_BYPASS,
)


class Fault(NamedTuple):
    """`first` stands for the findings that each of `agents` has about each of `tools`."""

    first: Finding
    agents: list[str]
    tools: list[str]


def faults(findings: Iterable[Finding]) -> list[Fault]:
    alike = defaultdict(list)
    for finding in findings:
        alike[finding.rule, finding.severity, _place(finding), _wording(finding)].append(finding)
    found: list[Fault] = []
    for group in alike.values():
        found += map(_fault, _split_by_tool(group))
    return sorted(found, key=_causes_first)


def _wording(finding: Finding) -> str:
    message = finding.message.replace(quote(finding.agent), "", 1)
    return message.replace(quote(finding.tool), "")


def _place(finding: Finding) -> object:
    """A key for where a finding points, which is equal for two agents' own names or own files."""
    at, agent = finding.at, finding.agent
    if at is None or agent is None:
        return at
    if at.source and at.column:
        underlined = at.source[at.column - 1 : at.column - 1 + at.width]
        if underlined.strip("\"'") == agent:
            return at.file, finding.help
    if finding.rule in _FROM_A_ROLE and at.source is None:
        file = PurePath(at.file)
        if file.parent.name == agent:
            return file.parent.parent, file.name, finding.help
    return at


def _split_by_tool(group: list[Finding]) -> list[list[Finding]]:
    """Splits findings by tool, but keeps together many tools that the very same agents have."""
    by_tool = defaultdict(list)
    for finding in group:
        by_tool[finding.tool].append(finding)
    by_agents = defaultdict(list)
    for about_one_tool in by_tool.values():
        agents = frozenset(finding.agent for finding in about_one_tool)
        by_agents[agents].append(about_one_tool)
    parts = []
    for lists in by_agents.values():
        if len(lists) > _MOST_TOOLS_APART:
            parts.append([finding for each in lists for finding in each])
        else:
            parts += lists
    return parts


def _fault(group: list[Finding]) -> Fault:
    agents = {finding.agent for finding in group if finding.agent}
    tools = {finding.tool for finding in group if finding.tool}
    return Fault(
        first=group[0], agents=sorted(agents, key=natural), tools=sorted(tools, key=natural)
    )


def _causes_first(fault: Fault) -> tuple[bool, int]:
    """Sorts broken rules first, then artifacts that are out of date, then what those have or lack."""
    finding = fault.first
    is_warning = finding.severity == "warning"
    if finding.rule in (ids.UNGRANTED_TOOL, ids.UNREACHABLE):
        return is_warning, 2
    if finding.rule in _NOT_COMPILED:
        return is_warning, 1
    return is_warning, 0
