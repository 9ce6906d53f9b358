"""What a policy and a team file may ask of the launcher."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from ...model import ids
from ...model.catalog import Toolbox
from ...model.findings import Finding, Location
from ...model.roles import DEFAULT_PROFILE, LEADER_PROFILE, Agent, Role
from ...model.team import Team
from ...model.words import quote
from ..pi.facts import ADAPTER, LAUNCHER
from ..pi.restrict import adapter_refusals
from ..pi.team import LEADER_RUNTIME, OFFICE_RUNTIME, offices_of
from ..restrict import refuse


@lru_cache(maxsize=1024)
def refusals(role: Role, toolbox: Toolbox) -> list[Finding]:
    findings = adapter_refusals(role, toolbox)
    for name, tools in role.by_server(toolbox).items():
        if name != ADAPTER.catalog:
            message = "cannot call {}: offices start with `--no-mcp`, "
            message += f"so server `{name}` is never loaded"
            help = "grant it to an agent on runtime `pi` or `mcp`"
            if name == "agentmemory":
                help += "; for an office's memory, use `skills: amm-cerebro`"
            findings += refuse(tools, role.grants, message, help)
    return findings


def member_faults(agents: Sequence[Agent], team: Team | None) -> Iterator[Finding]:
    if team:
        yield from team_faults(team)
    offices = set(offices_of(team) if team else ())
    for agent in agents:
        if agent.member and agent.body and agent.runtime in (LEADER_RUNTIME, OFFICE_RUNTIME):
            at = agent.setting_at("body")
            yield _fault("has its body from the team file", at, "remove `body`").about(agent.name)
        if fault := _office_fault(agent, is_an_office=agent.name in offices):
            yield fault.about(agent.name)


def _office_fault(agent: Agent, is_an_office: bool) -> Finding | None:
    """A finding unless the agent has runtime `oficina` just if it is an office, and an office's profile."""
    has_this_runtime = agent.runtime == OFFICE_RUNTIME
    at = agent.setting_at("runtime")
    if is_an_office and not has_this_runtime:
        return _fault("is an office, so the launcher starts it", at, "remove `runtime`")
    if has_this_runtime and not is_an_office:
        help = "use `pi` or `mcp`, or add it to `oficinas`"
        return _fault("is not an office in the team file", at, help)
    if is_an_office and agent.role.profile == LEADER_PROFILE:
        role = quote(agent.role.name)
        message = f"is an office, and role {role} has the `{LEADER_PROFILE}` profile"
        help = f"give it a role that extends `{DEFAULT_PROFILE}`"
        return _fault(message, agent.setting_at("role"), help)
    return None


def _fault(message: str, at: Location, help: str) -> Finding:
    return Finding(rule=ids.POLICY, message=message, at=at, help=help)


def team_faults(team: Team) -> Iterator[Finding]:
    for key in LAUNCHER.refused_secretaria:
        if key in team.settings.get("secretaria", {}):
            message = (
                f"the adapter accepts `{key}`, but the launcher refuses a team file that has it"
            )
            at = team.key_at("secretaria", key)
            yield Finding(
                rule=ids.TEAM,
                message=message,
                at=at,
                help="remove it, or update the launcher",
                severity="warning",
            )
