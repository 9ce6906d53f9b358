"""The policy's `no_flow` rules hold. `policy_rule.py` has the other kinds."""

from collections.abc import Iterator

from ...model import ids
from ...model.findings import Finding
from ...model.roles import Rule
from ...model.words import quote
from ..cuts import for_no_flow
from ..doors import of_flows
from ..flows import Flows, opening_lines, path_of
from ..graph import Graph
from ..subjects import Peers


def broken(rule: Rule, peers: Peers, graph: Graph) -> Iterator[Finding]:
    sources, sinks = rule.entries
    reached = graph.unasked_reach(peers) & sinks
    flows = graph.once(Flows)
    way = flows.from_tools(sources).get(peers)
    if way is None or not reached:
        yield from of_flows.check(rule, peers, graph)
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
        path=path_of(way, sink, graph),
        related=opening_lines(way, sink, peers, graph),
    )
