"""The team and the policy's `agents` to agents with a role and a runtime."""

from collections.abc import Iterable, Mapping

from ..model import ids
from ..model.catalog import Word
from ..model.findings import Finding
from ..model.policy import AgentSpec, Policy
from ..model.roles import DEFAULT_PROFILE, LEADER_PROFILE, Agent
from ..model.team import Team, key_variable
from ..model.words import nearest, quote
from .roles import Roles

DEFAULT_KEY_PREFIX = "CEREBRO_KEY_"


def resolve_agents(
    policy: Policy,
    team: Team | None,
    usual_runtimes: Mapping[str, str],
    roles: Roles,
    findings: list[Finding],
) -> list[Agent]:
    """The leader first, then everyone by name. `usual_runtimes` has one for each team member."""
    members = team.members if team else {}
    leader = team.leader if team else None
    specs = {name: AgentSpec(at=at) for name, at in members.items()}
    specs.update(policy.agents)
    agents = []
    for name in sorted(specs, key=lambda name: (name != leader, name)):
        spec = specs[name]
        runtime = _text(spec.runtime) or usual_runtimes.get(name)
        known = [roles.known(role) for role in (spec.role, spec.helper) if role]
        if runtime is None:
            message = f"{quote(name)} is not in the team file, and names no runtime"
            name_one = "add `runtime: pi` or `runtime: mcp`, or pass the team with `--team`"
            help = nearest(name, members, name_one)
            if spec.hosts:
                message, help = f"{quote(name)} has a host and no runtime", "add `runtime: mcp`"
            findings.append(
                Finding(rule=ids.UNKNOWN_NAME, message=message, at=spec.at, help=help, agent=name)
            )
        elif all(known):
            usual_role = LEADER_PROFILE if name == leader else DEFAULT_PROFILE
            agent = Agent(
                name=name,
                role=roles[_text(spec.role) or usual_role],
                runtime=runtime,
                at=spec.at,
                member=name in members,
                key_env=_text(spec.key_env) or _usual_key_env(name, team),
                helper=roles[spec.helper.text] if spec.helper else None,
                body=_text(spec.body),
                hosts=tuple(dict.fromkeys(host.text for host in spec.hosts)),
                portable=spec.portable is not None,
                is_traditional=_text(spec.mode) == "traditional",
                written=spec,
            )
            agents.append(agent)
    return agents


def unknown_agent(name: Word, known: Iterable[str]) -> Finding:
    help = nearest(name.text, known, "name one under `agents`, or a member of the team")
    message = f"no such agent {quote(name.text)}"
    return Finding(rule=ids.UNKNOWN_NAME, message=message, at=name.at, help=help)


def _text(word: Word | None) -> str | None:
    return word.text if word else None


def _usual_key_env(name: str, team: Team | None) -> str:
    if team:
        return team.key_env(name)
    return key_variable(DEFAULT_KEY_PREFIX, name)
