"""The runtimes by name, and the questions that are put to all of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..catalog.toolbox import build_toolbox
from ..model import ids
from ..model.catalog import Catalog, Toolbox
from ..model.findings import Finding
from ..model.policy import Policy
from ..model.roles import Agent, Role
from ..model.team import Team
from ..model.words import quote
from ..policy.sets import with_policy_sets
from .base import Runtime
from .mcp.runtime import Gateway
from .oficina.runtime import Oficina
from .pi.runtime import Pi
from .restrict import terms_refused
from .skills import approval_findings

RUNTIMES: dict[str, Runtime] = {runtime.name: runtime for runtime in (Pi(), Oficina(), Gateway())}

_SETTINGS = ("host", "key_env", "helper", "body", "mode", "portable")


def checked_toolbox(
    policy: Policy, catalogs: Iterable[Catalog], findings: list[Finding]
) -> Toolbox:
    """The merged catalogs. A name in them or in the policy that any runtime reserves is reported."""
    toolbox = with_policy_sets(build_toolbox(catalogs, findings), policy.sets, findings)
    for runtime in RUNTIMES.values():
        findings += runtime.check_names(policy, toolbox)
    return toolbox


def usual_runtimes(team: Team | None) -> dict[str, str]:
    usual = {}
    for member in team.members if team else ():
        for runtime in RUNTIMES.values():
            if team and runtime.runs_member(member, team):
                usual[member] = runtime.name
    return usual


def has_team_members(runtimes: Iterable[str]) -> bool:
    """Whether agents with these runtimes must have come from a team file."""
    return any(name in RUNTIMES and RUNTIMES[name].needs_a_team for name in runtimes)


def agent_findings(agents: Sequence[Agent], team: Team | None) -> Iterator[Finding]:
    for runtime in RUNTIMES.values():
        yield from runtime.check_agents(agents, team)
    for agent in agents:
        for key in _SETTINGS:
            if getattr(agent.written, key) and key not in RUNTIMES[agent.runtime].settings:
                yield _foreign_setting(agent, key)


def _foreign_setting(agent: Agent, key: str) -> Finding:
    takers = [quote(name) for name, runtime in RUNTIMES.items() if key in runtime.settings]
    message = f"has `{key}`, which is for runtime {' or '.join(takers)}"
    return Finding(
        rule=ids.POLICY, message=message, at=agent.setting_at(key), help="remove it"
    ).about(agent.name)


def restricted(agents: Sequence[Agent], toolbox: Toolbox, findings: list[Finding]) -> list[Agent]:
    """The agents with their roles as their runtimes can enforce them."""
    known: dict[tuple[Role, str, bool], tuple[Role, list[Finding]]] = {}
    result = []
    for role in dict.fromkeys(agent.role for agent in agents):
        findings += approval_findings(role, RUNTIMES.values(), toolbox)
    for agent in agents:
        runtime = RUNTIMES[agent.runtime]
        key = (agent.role, agent.runtime, agent.member)
        if key not in known:
            known[key] = runtime.restrict(agent.role, agent.member, toolbox)
        role, refusals = known[key]
        if not runtime.keeps_terms:
            refusals = [*refusals, *terms_refused(agent)]
        if role is not agent.role:
            agent = replace(agent, role=role)
        agent, own_refusals = runtime.restrict_agent(agent)
        for refusal in (*refusals, *own_refusals):
            findings.append(replace(refusal.about(agent.name), at=refusal.at or agent.at))
        result.append(agent)
    return result
