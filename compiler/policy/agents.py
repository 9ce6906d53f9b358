"""Makes agents, each with a role and a runtime, from the team and the policy's `agents`."""

from collections.abc import Collection, Iterable
from functools import cache

from ..model import ids
from ..model.catalog import Word
from ..model.findings import Finding, Location
from ..model.policy import AgentSpec, Policy
from ..model.roles import DEFAULT_PROFILE, Agent, Role
from ..model.team import Team, key_variable
from ..model.words import nearest, quote
from .load import built_in_policy
from .roles import Roles

DEFAULT_KEY_PREFIX = "CEREBRO_KEY_"


def resolve_agents(
    policy: Policy, team: Team | None, roles: Roles, findings: list[Finding]
) -> list[Agent]:
    """The team's first member, then everyone else by name."""
    members = team.members if team else {}
    first = team.name if team else None
    key_prefix = team.key_prefix if team else DEFAULT_KEY_PREFIX
    specs = {name: AgentSpec(at=member.at) for name, member in members.items()}
    specs.update(policy.agents)
    agents = []
    for name in sorted(specs, key=lambda name: (name != first, name)):
        spec, member = specs[name], members.get(name)
        if spec.host and not (spec.runtime or member):
            spec = _in_this_folder(spec, spec.host.at)
        runtime = _text(spec.runtime) or (member.runtime if member else None)
        known = [roles.known(role) for role in spec.roles]
        if runtime is None:
            its_roles = [roles[role.text] for role in spec.roles if role.text in roles]
            findings.append(_no_runtime(name, spec, members, its_roles))
        elif all(known):
            usual_role = member.role if member else DEFAULT_PROFILE
            usual_key = member.key_env if member else key_variable(key_prefix, name)
            agent = Agent(
                name=name,
                role=roles[_text(spec.role) or usual_role],
                runtime=runtime,
                at=spec.at,
                member=member is not None,
                key_env=_text(spec.key_env) or usual_key,
                helper=roles[spec.helper.text] if spec.helper else None,
                helpers={helper.text: roles[role.text] for helper, role in spec.helpers},
                body=_text(spec.body),
                hosts=tuple(dict.fromkeys(host.text for host in spec.hosts)),
                portable=spec.portable is not None,
                mode=_text(spec.mode),
                written=spec,
            )
            agents.append(agent)
    return agents


def _in_this_folder(spec: AgentSpec, at: Location) -> AgentSpec:
    """What `host` with no `runtime` stands for."""
    portable = spec.portable or (None if spec.local else Word("True", at))
    return spec._replace(
        runtime=Word("mcp", at), body=spec.body or Word(".", at), portable=portable
    )


def _no_runtime(
    name: str, spec: AgentSpec, members: Collection[str], roles: Iterable[Role]
) -> Finding:
    """Speaks of a team only if there is one, or if the agent builds on a team's built-in roles."""
    message = f"{quote(name)} is not in the team file, and names no runtime"
    name_one = "add a `host`, `runtime: pi` or `runtime: mcp`, or pass the team with `--team`"
    help = nearest(name, members, name_one)
    if not members:
        message = f"{quote(name)} names no `host` or `runtime`"
        help = "add one, such as `host: claude-code`"
        if any(grant.built_in for role in roles for grant in role.grants.values()):
            help += "; for a member of a team, pass `--team`"
    return Finding(rule=ids.UNKNOWN_NAME, message=message, at=spec.at, help=help, agent=name)


@cache
def role_without_grants(profile: str) -> Role:
    """The role of an agent that is audited with no policy: only a built-in profile and its cap."""
    cap = built_in_policy().profiles[profile].cap
    return Role(name=profile, profile=profile, cap=cap.most if cap else 0)


def unknown_agent(name: Word, known: Iterable[str]) -> Finding:
    help = nearest(name.text, known, "`amac explain` lists the agents")
    message = f"no such agent {quote(name.text)}"
    return Finding(rule=ids.UNKNOWN_NAME, message=message, at=name.at, help=help)


def _text(word: Word | None) -> str | None:
    return word.text if word else None
