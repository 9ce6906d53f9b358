"""The safeguards that an agent, or a role that nobody has yet, no longer has."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from ..model.catalog import Word
from ..model.host_tools import HOST_TOOLS
from ..model.policy import AgentSpec
from ..model.roles import LEADER_PROFILE, Agent, Role
from ..model.weakening import Weakening
from ..model.words import listing, quote
from ..policy.keys import role_weakenings
from ..policy.roles import Roles
from .agents import places
from .safeguards import Safeguards, Sides


def weakened(sides: Sides) -> Iterator[Weakening]:
    yield from _of_agents(sides)
    yield from _of_hosts_left(sides)
    yield from _of_unused_roles(sides)
    yield from _of_profiles(sides.old, sides.new)


def _of_agents(sides: Sides) -> Iterator[Weakening]:
    """Compares each pair of agents, and names together those that lose the same."""
    between = cache(lambda was, now: role_weakenings(was, now, sides.tools))
    agents_of: dict[Weakening, dict[str, str]] = defaultdict(dict)
    for before, agent in sides.pairs:
        found = [*between(before.role, agent.role), *_of_settings(before, agent)]
        if before.helper and agent.helper:
            for each in between(before.helper, agent.helper):
                found.append(each._replace(message=f"as a helper, {each.message}"))
        for name, was in before.helpers.items():
            # The agent's own role binds a helper too, and alone if the helper has none.
            if between(was, agent.role):
                for each in between(was, agent.helpers.get(name, agent.role)):
                    found.append(each._replace(message=f"in helper {quote(name)}, {each.message}"))
        for each in found:
            agents_of[each].setdefault(agent.name, before.name)
    for weakening, earlier_names in agents_of.items():
        message = f"{weakening.message}, for {listing(earlier_names, 5)}"
        if replaced := {was for name, was in earlier_names.items() if was != name}:
            message += f", in place of {listing(replaced, 5)}"
        yield weakening._replace(message=message, agents=tuple(earlier_names))


def _of_settings(before: Agent, agent: Agent) -> Iterator[Weakening]:
    if agent.uncapped_mode and not before.uncapped_mode:
        yield Weakening(kind="cap", message=f"no cap holds in `mode: {agent.uncapped_mode}`")
    if before.hosts and not agent.hosts:
        yield Weakening(kind="host", message="with no `host`, the host's own tools leave the proof")


def _of_hosts_left(sides: Sides) -> Iterator[Weakening]:
    """Reports a host that an agent leaves in its body, where `apply` then removes the settings."""
    for name, agent in sides.old.agents.items():
        if not (agent.hosts and any(map(_holds_host_tools, agent.roles))):
            continue
        left = set(places(agent)).difference(*map(places, sides.successors[name]))
        if left:
            hosts = listing(host for _, host in left)
            where = f" in {quote(agent.body)}" if agent.body else ""
            message = f"the safeguards of {quote(name)} no longer bind {hosts}{where}"
            yield Weakening(kind="host", message=message, agents=(name,))


def _holds_host_tools(role: Role) -> bool:
    return bool(role.boundaries) or any(kind in {*role.denies, *role.asks} for kind in HOST_TOOLS)


def _of_unused_roles(sides: Sides) -> Iterator[Weakening]:
    old, new = sides.old, sides.new
    names = sorted((old.policy.roles.keys() - _in_use(old)) & new.policy.roles.keys())
    if not names:
        return
    for was, now in zip(_resolved(names, old), _resolved(names, new), strict=True):
        for each in role_weakenings(was, now, sides.tools):
            message = f"{each.message}, for role {quote(now.name)}, which no agent had"
            yield each._replace(message=message)


def _resolved(names: list[str], side: Safeguards) -> list[Role]:
    """Resolves roles as if each were given to an agent."""
    agents = {}
    for name in names:
        at = side.policy.roles[name].at
        agents[name] = AgentSpec(at=at, role=Word(text=name, at=at))
    roles = Roles(side.policy._replace(agents=agents), side.toolbox, skills={}, findings=[])
    return [roles[name] for name in names]


def _in_use(side: Safeguards) -> set[str]:
    """The roles that agents have, and those that they inherit from."""
    waiting = [role.name for agent in side.agents.values() for role in agent.roles]
    found = set()
    while waiting:
        name = waiting.pop()
        if name not in found and name in side.policy.roles:
            found.add(name)
            waiting += [parent.text for parent in side.policy.roles[name].extends]
    return found


def _of_profiles(old: Safeguards, new: Safeguards) -> Iterator[Weakening]:
    """Profiles that now permit privileged tools. A raised cap shows in the agents that have it."""
    for name, was in old.policy.profiles.items():
        now = new.policy.profiles.get(name)
        is_lifted = was.privileged is False and (now is None or now.privileged is None)
        if (now and now.privileged and not was.privileged) or (
            is_lifted and name == LEADER_PROFILE
        ):
            message = f"profile {quote(name)} now permits privileged tools"
            yield Weakening(kind="privileged", message=message, at=now.at if now else None)
