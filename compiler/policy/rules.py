"""The policy's own rules, as sets of tools and agents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..catalog.selectors import Matcher, advice
from ..model import ids
from ..model.catalog import Toolbox, Word
from ..model.findings import Finding
from ..model.policy import Policy
from ..model.roles import Agent, Rule, with_subagents
from ..model.words import quote
from .roles import Roles


def resolve_rules(
    policy: Policy, toolbox: Toolbox, roles: Roles, agents: Sequence[Agent], findings: list[Finding]
) -> list[Rule]:
    matcher = Matcher(toolbox.tools, toolbox.covers, findings)
    named = with_subagents(agents)
    agent_names = {*policy.agents, *named}
    holders = defaultdict(set)
    for agent in agents:
        holders[agent.role.name].add(agent.name)

    def exemption_faults(entry: Word) -> Iterator[Finding]:
        name = entry.text
        if name in agent_names and name in roles and holders[name] != {name}:
            message = f"{quote(name)} is an agent and also a role, and the two readings differ"
            help = "rename the role, or list other names"
            yield Finding(rule=ids.POLICY, message=message, at=entry.at, help=help)
        elif name not in agent_names and name not in roles:
            known = [*roles, *sorted(agent_names)]
            message = f"no such agent or role {quote(name)}"
            suggestion = advice(name, known, "name an agent or a role", findings)
            yield Finding(rule=ids.UNKNOWN_NAME, message=message, at=entry.at, help=suggestion)

    rules = []
    for spec in policy.rules:
        matched = tuple(map(matcher.match_all, spec.entries))
        for entry in spec.only:
            findings += exemption_faults(entry)
        exempt = frozenset(entry.text for entry in spec.only)
        rule = Rule(
            name=spec.name,
            at=spec.at,
            kind=spec.kind,
            matched=matched,
            exempt_agents=exempt & agent_names,
            exempt_roles=frozenset(name for name in exempt if name in roles),
            written=spec,
        )
        rules.append(rule)
    return rules
