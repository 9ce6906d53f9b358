"""A credential belongs to one agent. Two agents with one key are one identity to a server."""

from collections.abc import Iterator, Sequence

from ..model import ids
from ..model.findings import Finding
from ..model.roles import Agent
from ..model.server import server_texts, variables_in
from ..model.words import quote
from .subjects import Claim, Subject


def key_owners(claim: Claim) -> dict[str, str]:
    """The agent that each key variable belongs to. A team member has the first claim."""
    owners: dict[str, str] = {}
    for agent in sorted(claim.agents.values(), key=lambda agent: not agent.member):
        owners.setdefault(agent.key_env, agent.name)
    return owners


def shared_keys(subjects: Sequence[Subject], claim: Claim) -> Iterator[Finding]:
    """Reports agents that use one key.

    A team member always uses its key. Any other agent does so if one of its servers gets it.
    """
    users = [agent for agent in claim.agents.values() if agent.member]
    for subject in subjects:
        if not subject.agent.member and _sends_its_key(subject):
            users.append(subject.agent)
    owners: dict[str, Agent] = {}
    for agent in users:
        owner = owners.setdefault(agent.key_env, agent)
        if owner is not agent:
            both = f"{quote(owner.name)} and {quote(agent.name)}"
            message = f"{both} would share the key in `{agent.key_env}`"
            yield Finding(
                rule=ids.POLICY,
                message=message,
                at=agent.at,
                help="give it its own `key_env`",
                agent=agent.name,
            )


def _sends_its_key(subject: Subject) -> bool:
    for server in subject.surface.servers:
        if subject.agent.key_env in variables_in("\n".join(server_texts(server.settings))):
            return True
    return False
