"""The policy's `no_flow` rules hold. `policy_rule.py` has the other kinds."""

from collections.abc import Iterator, Sequence

from ...model import ids
from ...model.findings import THE_AGENT, Finding, Location
from ...model.roles import Rule
from ...model.words import quote
from ..blame import opening_line
from ..cuts import for_no_flow
from ..flows import Flows, Step
from ..graph import Graph
from ..subjects import Peers


def broken(rule: Rule, peers: Peers, graph: Graph) -> Iterator[Finding]:
    sources, sinks = rule.entries
    reached = graph.unasked_reach(peers) & sinks
    if not reached:
        return
    flows = graph.once(Flows)
    way = flows.from_tools(sources).get(peers)
    if way is None:
        return
    sink = min(reached & peers.surface.held or reached)
    message = f"can call {quote(sink)} with what {quote(way[0].gets)} returned"
    if len(way) > 1:
        message += f" to {quote(graph.agents_of(way[0].peers)[0])}"
    yield Finding(
        rule=ids.POLICY_RULE,
        message=f"{message}, against rule {quote(rule.name)}",
        at=rule.at,
        help=for_no_flow(rule, way, flows, graph),
        tool=sink,
        path=_path(way, sink, graph),
        related=tuple(dict.fromkeys(_opening_lines(way, sink, peers, graph))),
    )


def _path(way: Sequence[Step], sink: str, graph: Graph) -> tuple[str, ...]:
    path = []
    for step in way[:-1]:
        path += [step.gets, graph.agents_of(step.peers)[0], str(step.hands_on), str(step.server)]
    return (*path, way[-1].gets, THE_AGENT, sink)


def _opening_lines(
    way: Sequence[Step], sink: str, peers: Peers, graph: Graph
) -> Iterator[tuple[str, Location]]:
    for step in way:
        yield opening_line(step.gets, step.peers, graph)
        if step.hands_on:
            yield opening_line(step.hands_on, step.peers, graph)
    yield opening_line(sink, peers, graph)
