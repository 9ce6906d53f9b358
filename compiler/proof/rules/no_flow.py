"""The policy's `no_flow` rules hold. `policy_rule.py` has the other kinds."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.findings import Finding
from ...model.roles import Rule
from ...model.words import quote
from ..cuts import for_no_flow
from ..doors import of_flows
from ..flows import Flows, flow_finding
from ..graph import Graph
from ..subjects import Peers


def broken(rule: Rule, peers: Peers, graph: Graph) -> Iterator[Finding]:
    sources, sinks = rule.matched
    reached = graph.unasked_reach(peers) & graph.with_like_tools(peers, sinks)
    flows = graph.once(Flows)
    way = flows.from_tools(sources).get(peers)
    if way is None or not reached:
        yield from of_flows.check(rule, peers, graph)
        return
    finding = flow_finding(way, reached, peers, graph)
    yield replace(
        finding,
        message=f"{finding.message}, against rule {quote(rule.name)}",
        at=rule.at,
        help=for_no_flow(rule, way, flows, graph),
    )
