"""The policy's `exceptions`: a grant for one agent, or an excuse from one rule, until some day."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from ..model import ids
from ..model.catalog import Toolbox
from ..model.findings import Finding
from ..model.host_tools import BASH, HOST_TOOLS
from ..model.policy import ExceptionSpec
from ..model.roles import Agent, Role, Rule
from ..model.words import count, nearest, quote
from .agents import unknown_agent
from .statements import Selectors

_DAYS_OF_WARNING = 7


def with_exceptions(
    agents: Sequence[Agent],
    exceptions: Sequence[ExceptionSpec],
    toolbox: Toolbox,
    findings: list[Finding],
) -> list[Agent]:
    """An agent with a grant of its own gets a copy of its role, under the same name."""
    by_name = {agent.name: agent for agent in agents}
    selectors = Selectors(toolbox, findings)
    # Of two that grant one tool, the longer counts.
    for exception in sorted(exceptions, key=lambda each: each.until, reverse=True):
        agent = by_name.get(exception.agent.text)
        if agent is None:
            findings.append(unknown_agent(exception.agent, by_name))
        elif exception.allow:
            role = _with_grants(agent.role, exception, selectors, findings)
            by_name[agent.name] = replace(agent, role=role)
    return list(by_name.values())


def _with_grants(
    role: Role, exception: ExceptionSpec, selectors: Selectors, findings: list[Finding]
) -> Role:
    grants, excepted = dict(role.grants), dict(role.excepted)
    for selector in exception.allow:
        statement = selectors.statement(
            role.name, "exceptions", selector, selectors.granted("allow", selector)
        )
        if statement.tools and statement.tools <= role.denies.keys():
            denial = role.denies[min(statement.tools)]
            findings.append(
                Finding(
                    rule=ids.EXCEPTION,
                    message=f"an exception cannot lift the denial of {quote(selector.text)}",
                    at=selector.at,
                    help="remove the exception, or the denial",
                    agent=exception.agent.text,
                    related=(("denied here", denial.at),),
                )
            )
        for tool in statement.tools - grants.keys() - role.denies.keys():
            grants[tool], excepted[tool] = statement, exception
    last_days = {tool: each.until for tool, each in excepted.items()}
    return replace(role, grants=grants, excepted=excepted, last_days=last_days)


def idle_grants(
    exceptions: Sequence[ExceptionSpec], agents: Mapping[str, Agent]
) -> Iterator[Finding]:
    """Reports each exception that adds no tool to a role, as its runtime can enforce that role."""
    for exception in exceptions:
        if exception.allow and not agents[exception.agent.text].role.granted_by(exception):
            yield changes_nothing(exception, "it gains no tool by it")


def changes_nothing(exception: ExceptionSpec, cause: str) -> Finding:
    name = exception.agent.text
    message = f"this exception for {quote(name)} changes nothing: {cause}"
    return Finding(
        rule=ids.EXCEPTION, message=message, at=exception.at, help="remove it", agent=name
    )


def excuses(
    exceptions: Sequence[ExceptionSpec], rules: Sequence[Rule], findings: list[Finding]
) -> dict[tuple[str, str], ExceptionSpec]:
    """The exceptions that excuse from a rule, by the names of the agent and the rule."""
    names = [rule.name for rule in rules]
    found: dict[tuple[str, str], ExceptionSpec] = {}
    for exception in sorted(exceptions, key=lambda each: each.until, reverse=True):
        rule = exception.rule
        if rule is None:
            continue
        if rule.text not in names:
            help = nearest(rule.text, names, "give the `name` of one of the policy's `rules`")
            message = f"no such rule {quote(rule.text)}"
            findings.append(Finding(rule=ids.UNKNOWN_NAME, message=message, at=rule.at, help=help))
        elif names.count(rule.text) > 1:
            message = f"several rules are named {quote(rule.text)}"
            findings.append(
                Finding(rule=ids.EXCEPTION, message=message, at=rule.at, help="rename one")
            )
        elif found.setdefault((exception.agent.text, rule.text), exception) is not exception:
            findings.append(changes_nothing(exception, "another lasts as long"))
    return found


def with_excuses(
    agents: Sequence[Agent],
    excused: Mapping[tuple[str, str], ExceptionSpec],
    rules: Sequence[Rule],
    toolbox: Toolbox,
) -> list[Agent]:
    """An excused agent gets a copy of its role, in which the rule's tools end with the excuse."""
    by_name = {agent.name: agent for agent in agents}
    rule_named = {rule.name: rule for rule in rules}
    for (name, rule), exception in excused.items():
        role = by_name[name].role
        last_days = dict(role.last_days)
        for tool in _ways_to_break(rule_named[rule], toolbox).intersection(role.grants):
            last_days[tool] = min(exception.until, last_days.get(tool, date.max))
        role = replace(role, excuses={**role.excuses, rule: exception}, last_days=last_days)
        by_name[name] = replace(by_name[name], role=role)
    return list(by_name.values())


def _ways_to_break(rule: Rule, toolbox: Toolbox) -> frozenset[str]:
    """The tools that a rule names, and those that can do their work.

    Of a `no_flow` the `to` tools are enough, unless one is a host's own, which has no last day.
    """
    entries = rule.entries
    if rule.kind == "no_flow" and entries[1].isdisjoint([BASH, *HOST_TOOLS]):
        entries = entries[1:]
    tools: frozenset[str] = frozenset()
    found = frozenset().union(*entries)
    while found:
        tools |= toolbox.with_aliases(found)
        found = frozenset(name for name, work in toolbox.reaches.items() if work & tools) - tools
    return tools


def expiry_findings(exceptions: Sequence[ExceptionSpec], today: date) -> Iterator[Finding]:
    for exception in exceptions:
        days_left = (exception.until - today).days + 1
        if days_left > _DAYS_OF_WARNING:
            continue
        name = exception.agent.text
        subject = f"the exception for {quote(name)} ({quote(exception.why)})"
        if days_left > 0:
            yield Finding(
                rule=ids.EXPIRING,
                message=f"{subject} ends on {exception.until}: it has {count(days_left, 'day')} left",
                at=exception.until_at,
                help="remove it when the work is done, or give it a later `until`",
                severity="warning",
                agent=name,
            )
        else:
            yield Finding(
                rule=ids.EXPIRED,
                message=f"{subject} ended on {exception.until}",
                at=exception.until_at,
                help="remove it, or give it a later `until`; then compile and apply",
                agent=name,
            )
