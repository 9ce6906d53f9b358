"""What a policy itself leaves open, which is shown wherever it is called proved."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ..model.policy import ExceptionSpec
from ..model.surface import Names
from ..policy.keys.trusted import TRUSTED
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


def trusts(graph: Graph, only: Collection[str] = ()) -> list[Trust]:
    """Groups agents by the tools that they trust. `only` picks agents, if it has any."""
    agents_of: dict[Names, list[str]] = defaultdict(list)
    for peers in graph.subjects:
        if tools := trusted_by(peers, graph):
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
