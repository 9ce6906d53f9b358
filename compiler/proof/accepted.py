"""What a policy or a host leaves open, which is shown wherever it is called proved."""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from ..model.boundaries import patterns_under
from ..model.host_tools import SHELL
from ..model.policy import ExceptionSpec
from ..model.surface import Names
from ..policy.keys.trusted import TRUSTED
from .boundaries.lines import unasked
from .graph import Graph
from .prove import Proof
from .subjects import Peers


class Trust(NamedTuple):
    """Some agents, and the tools that their roles let go round their safeguards."""

    agents: list[str]
    tools: Names


def trusted_by(peers: Peers, graph: Graph) -> Names:
    """The tools that some agents' role trusts, or that their helpers' roles do."""
    roles = [each.role for each in (peers, *graph.helpers[peers])]
    return graph.toolbox.in_few_names(tool for role in roles for tool in TRUSTED.of(role))


def trusted_commands(peers: Peers, graph: Graph) -> Names:
    """The entries of `commands.trusted`, if the agents can run them unasked."""
    if graph.unasked_reach(peers).isdisjoint(graph.toolbox.covers.get(SHELL, ())):
        return frozenset()
    boundaries = peers.role.boundaries
    return frozenset(unasked(patterns_under("commands.trusted", boundaries), boundaries))


def let_through(peers: Peers, graph: Graph) -> Names:
    """A clause for each case in which a host does not hold the agents to their rules."""
    hosts = peers.surface.guard.hosts if peers.surface.guard else ()
    return frozenset(case for host in hosts for case in host.lets_through)


def trusts(
    graph: Graph, only: Collection[str] = (), of: Callable[[Peers, Graph], Names] = trusted_by
) -> list[Trust]:
    """Groups agents by the tools that they trust, or by what `of` gives. `only` picks agents."""
    agents_of: dict[Names, list[str]] = defaultdict(list)
    for peers in graph.subjects:
        if tools := of(peers, graph):
            agents_of[tools] += [
                name for name in graph.agents_of(peers) if not only or name in only
            ]
    return [Trust(agents=agents, tools=tools) for tools, agents in agents_of.items() if agents]


def excuses_in_use(proof: Proof, only: Collection[str] = ()) -> list[ExceptionSpec]:
    """The exceptions under which an agent breaks a rule."""
    return [
        proof.graph.peers_of[agent].role.excuses[rule]
        for agent, rule in sorted(proof.excused)
        if not only or agent in only
    ]
