"""Denials, limits, `ask` and caps that an agent, or a role that nobody has yet, no longer has."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from ..model.host_tools import HOST_TOOLS
from ..model.limits import not_implied
from ..model.policy import RoleSpec
from ..model.roles import LEADER_PROFILE, Agent, Role
from ..model.words import listing, quote
from .safeguards import Safeguards, Weakening


def weakened(old: Safeguards, new: Safeguards) -> Iterator[Weakening]:
    yield from _of_agents(old, new)
    unused = old.policy.roles.keys() - _in_use(old)
    for name in sorted(unused & new.policy.roles.keys()):
        yield from _as_written(name, old.policy.roles[name], new.policy.roles[name])
    yield from _of_profiles(old, new)


def _of_agents(old: Safeguards, new: Safeguards) -> Iterator[Weakening]:
    """Agents that lose the same are named together."""
    between = cache(lambda was, now: list(_between(was, now, old, new)))
    agents_of = defaultdict(list)
    for name, agent in new.agents.items():
        before = old.agents.get(name)
        if before is None:
            continue
        found = [*between(before.role, agent.role), *_of_settings(before, agent)]
        if before.helper and agent.helper:
            for each in between(before.helper, agent.helper):
                found.append(each._replace(message=f"as a helper, {each.message}"))
        for each in found:
            agents_of[each].append(name)
    for weakening, names in agents_of.items():
        message = f"{weakening.message}, for {listing(names, 5)}"
        yield weakening._replace(message=message, agents=tuple(names))


def _of_settings(before: Agent, agent: Agent) -> Iterator[Weakening]:
    if agent.uncapped_mode and not before.uncapped_mode:
        yield Weakening(kind="cap", message=f"no cap holds in `mode: {agent.uncapped_mode}`")
    if before.hosts and not agent.hosts and before.runtime == agent.runtime:
        yield Weakening(kind="host", message="with no `host`, the host's own tools leave the proof")


def _between(was: Role, now: Role, old: Safeguards, new: Safeguards) -> Iterator[Weakening]:
    """A tool that is no longer in any catalog needs no safeguard."""
    existing = new.toolbox.tools.keys() | set(HOST_TOOLS)
    if lifted := (was.denies.keys() - now.denies.keys()) & existing:
        message = f"no longer denied: {listing(new.toolbox.in_few_names(lifted), 6)}"
        yield Weakening(kind="deny", message=message, at=now.at)
    if now.cap > was.cap:
        message = f"the cap goes up from {was.cap} to {now.cap}"
        yield Weakening(kind="cap", message=message, at=now.cap_at)
    open_to_it = existing - now.denies.keys()
    if dropped := (was.asks.keys() - now.asks.keys()) & open_to_it:
        message = f"no longer under `ask`: {listing(new.toolbox.in_few_names(dropped), 6)}"
        yield Weakening(kind="ask", message=message, at=now.at)
    tools_of = defaultdict(list)
    surely = old.has_linked_folder or new.has_linked_folder
    for tool in was.tools_with_terms & open_to_it:
        limits_now = now.terms(tool, new.toolbox).limits
        for limit in not_implied(was.terms(tool, old.toolbox).limits, limits_now, surely):
            tools_of[limit.words].append(tool)
    for words, tools in sorted(tools_of.items()):
        message = f"the limit that {words} is wider or gone on {listing(tools, 4)}"
        yield Weakening(kind="limits", message=message, at=now.at)


def _in_use(side: Safeguards) -> set[str]:
    """The roles that agents have, and those that they inherit from."""
    waiting = [
        role.name for each in side.agents.values() for role in (each.role, each.helper) if role
    ]
    found = set()
    while waiting:
        name = waiting.pop()
        if name not in found and name in side.policy.roles:
            found.add(name)
            waiting += [parent.text for parent in side.policy.roles[name].extends]
    return found


def _as_written(name: str, was: RoleSpec, now: RoleSpec) -> Iterator[Weakening]:
    role = f"role {quote(name)}, which no agent had,"
    for key in ("deny", "ask"):
        gone = {each.text for each in getattr(was, key)} - {each.text for each in getattr(now, key)}
        if gone:
            yield Weakening(
                kind=key, message=f"{role} loses {listing(gone)} from `{key}`", at=now.at
            )
    if was.cap and (now.cap is None or now.cap.most > was.cap.most):
        yield Weakening(kind="cap", message=f"{role} loses its cap of {was.cap.most}", at=now.at)
    if not _limits(was) <= _limits(now):
        yield Weakening(kind="limits", message=f"{role} has a limit changed or removed", at=now.at)


def _limits(role: RoleSpec) -> set[object]:
    found: set[object] = set()
    for limit in role.limits:
        for tool in limit.tools:
            for argument in limit.arguments:
                found.update((tool.text, argument.text, each) for each in limit.conditions)
    return found


def _of_profiles(old: Safeguards, new: Safeguards) -> Iterator[Weakening]:
    """A raised cap shows in the agents that have the profile."""
    for name, was in old.policy.profiles.items():
        now = new.policy.profiles.get(name)
        is_lifted = was.privileged is False and (now is None or now.privileged is None)
        if (now and now.privileged and not was.privileged) or (
            is_lifted and name == LEADER_PROFILE
        ):
            message = f"profile {quote(name)} now permits privileged tools"
            yield Weakening(kind="privileged", message=message, at=now.at if now else None)
