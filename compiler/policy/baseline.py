"""A baseline: safeguards and rules in a policy's format, to which other policies are held."""

from collections.abc import Iterator
from typing import NamedTuple

from ..model import ids
from ..model.catalog import Toolbox, Word
from ..model.findings import Finding, Location
from ..model.policy import AgentSpec, Policy
from ..model.roles import Role, Rule
from ..model.words import quote
from .idle import on_gone_tools
from .keys.commands import COMMANDS
from .roles import Roles
from .rules import resolve_rules

ROLE = "baseline"
# Here `trusted`, and `commands.trusted`, say what a repository may trust.
_SAFEGUARDS = ("deny", "ask", "limits", "files", "web", "commands", "cap", "trusted")


class Baseline(NamedTuple):
    role: Role
    rules: list[Rule]
    toolbox: Toolbox


def resolve_baseline(
    policy: Policy, toolbox: Toolbox, top: Location, findings: list[Finding]
) -> Baseline:
    """`top` is the first line of its file."""
    findings += _faults(policy, top)
    findings += on_gone_tools(policy, toolbox)
    holder = {ROLE: AgentSpec(at=top, role=Word(ROLE, top))}
    roles = Roles(policy._replace(agents=holder), toolbox, skills={}, findings=findings)
    unexempted = tuple(rule._replace(only=()) for rule in policy.rules)
    return Baseline(
        role=roles[ROLE] if ROLE in roles else Role(name=ROLE, profile="", cap=0),
        rules=resolve_rules(policy._replace(rules=unexempted), toolbox, roles, [], findings),
        toolbox=toolbox,
    )


def _faults(policy: Policy, top: Location) -> Iterator[Finding]:
    is_empty = not any(any(spec.written.values()) for spec in policy.roles.values())
    if policy.roles and ROLE not in policy.roles:
        yield _fault(f"there is no role named `{ROLE}`", top, "put the safeguards in that role")
    elif is_empty and not policy.rules:
        yield _fault("this baseline has no safeguard", top, f"add `rules`, or a role `{ROLE}`")
    others = {
        "agents": [each.at for each in policy.agents.values()],
        "profiles": [each.at for each in policy.profiles.values()],
        "tests": [each.at for each in policy.tests],
        "exceptions": [each.at for each in policy.exceptions],
    }
    for key, lines in others.items():
        if lines:
            message = f"a baseline cannot have `{key}`"
            yield _fault(message, lines[0], "move them to a repository's own policy")
    for name, spec in policy.roles.items():
        keys = [key for key, value in spec.written.items() if value and key not in _SAFEGUARDS]
        keys += [each.key for each in COMMANDS.written_in(spec) if each.key == "commands.allow"]
        for key in keys:
            message = f"a baseline has only safeguards, and role {quote(name)} has `{key}`"
            yield _fault(message, spec.at, "remove it: each repository makes its own grants")
    for rule in policy.rules:
        if rule.only:
            message = "a baseline's rule can exempt nobody, since a repository chooses its names"
            yield _fault(
                message, rule.only[0].at, "write `only: []`, or use another baseline there"
            )


def _fault(message: str, at: Location, help: str) -> Finding:
    return Finding(rule=ids.POLICY, message=message, at=at, help=help)
