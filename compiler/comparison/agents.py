"""Matches the agents of two policies, so that renaming one hides nothing."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import product
from posixpath import normpath

from ..model.roles import Agent
from ..model.weakening import ToolMatch

_Pair = tuple[Agent, Agent]
# Gives the new names of some of an agent's tools.
_Naming = Callable[[Iterable[str]], frozenset[str]]


def match_agents(
    old: Mapping[str, Agent], new: Mapping[str, Agent], tools: ToolMatch
) -> dict[str, list[Agent]]:
    """For each old agent, the new ones that are held to its safeguards.

    They are the one of its name and whichever runs in its place. An agent with neither is paired
    with a newcomer that looks like it or, failing that, with every newcomer that is left.
    """
    pairs = [(agent, new[name]) for name, agent in old.items() if name in new]
    pairs += _in_the_same_place(old, new)
    gone = {name: old[name] for name in sorted(old.keys() - {was.name for was, _ in pairs})}
    added = {name: new[name] for name in sorted(new.keys() - {now.name for _, now in pairs})}
    for likeness in (_role_and_tools, _tools, _role_name):
        waiting = defaultdict(list)
        for agent in added.values():
            waiting[likeness(agent, frozenset)].append(agent)
        for agent in list(gone.values()):
            if alike := waiting[likeness(agent, tools.now)]:
                pairs.append((gone.pop(agent.name), added.pop(alike.pop(0).name)))
    pairs += product(gone.values(), added.values())
    successors: dict[str, list[Agent]] = {name: [] for name in old}
    for was, now in pairs:
        successors[was.name].append(now)
    return successors


def _in_the_same_place(old: Mapping[str, Agent], new: Mapping[str, Agent]) -> Iterator[_Pair]:
    """Pairs each agent with any other that has taken over one of its hosts in its body."""
    running_in = defaultdict(list)
    for agent in new.values():
        for place in places(agent):
            if agent.body and (agent.name not in old or place not in places(old[agent.name])):
                running_in[place].append(agent)
    for agent in old.values():
        others = {each.name: each for place in places(agent) for each in running_in[place]}
        yield from ((agent, other) for other in others.values())


def places(agent: Agent) -> list[tuple[str | None, str]]:
    """The agent's body, with each host that runs there."""
    body = agent.body and normpath(agent.body)
    return [(body, host) for host in agent.hosts or [agent.runtime]]


def _role_name(agent: Agent, naming: _Naming) -> Hashable:
    return agent.role.name


def _tools(agent: Agent, naming: _Naming) -> Hashable:
    return naming(agent.role.grants), naming(agent.role.denies), naming(agent.role.tools_with_terms)


def _role_and_tools(agent: Agent, naming: _Naming) -> Hashable:
    return agent.role.name, agent.hosts, _tools(agent, naming)
