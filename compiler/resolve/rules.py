"""The policy's own rules, as sets of tools and agents."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from ..model.catalog import Selector, Toolbox
from ..model.findings import Finding
from ..model.policy import Policy
from ..model.roles import Agent, Rule
from ..model.words import quote
from .roles import Roles
from .selectors import Matcher, advice


def resolve_rules(
    policy: Policy, toolbox: Toolbox, roles: Roles, agents: Sequence[Agent], findings: list[Finding]
) -> list[Rule]:
    match = Matcher(toolbox.tools, toolbox.sets, findings)
    names = {*policy.agents, *(agent.name for agent in agents)}
    holders = defaultdict(set)
    for agent in agents:
        holders[agent.role.name].add(agent.name)

    def whom(entry: Selector) -> set[str]:
        name = entry.text
        if name in names and name in roles and holders[name] != {name}:
            message = f"{quote(name)} is an agent and also a role, and the two readings differ"
            findings.append(Finding("policy", message, entry.at, "rename the role, or list other names"))
        elif name not in names and name not in roles:
            help = advice(
                name, chain(roles, policy.agents, (each.name for each in agents)), "name an agent or a role", findings
            )
            findings.append(Finding("unknown-name", f"no such agent or role {quote(name)}", entry.at, help))
        return {name} if name in names else holders[name]

    rules = []
    for spec in policy.rules:
        if spec.separate:
            rules.append(Rule(spec.name, spec.at, tuple(map(match, spec.separate)), most=1))
        else:
            tools = frozenset().union(*map(match, spec.reach))
            exempt = frozenset().union(*map(whom, spec.only))
            rules.append(Rule(spec.name, spec.at, (tools,), most=0, exempt=exempt))
    return rules
