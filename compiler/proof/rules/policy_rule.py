"""The policy's own `rules` hold."""

from collections.abc import Iterator, Sequence

from ...model.roles import Rule
from ...model.words import quote
from ..blame import along_route
from ..case import Breach, Case
from ..graph import Graph


def check(case: Case, graph: Graph, rules: Sequence[Rule]) -> Iterator[Breach]:
    reach = graph.reach(case)
    for rule in rules:
        reached = [sorted(tools) for entry in rule.entries if (tools := entry & reach)]
        if len(reached) <= rule.most:
            continue
        if rule.most:
            first = reached[0][0]
            second = next((tool for tool in reached[1] if tool != first), first)
            breaches = [along_route(case, graph, second, f"can reach both {quote(first)} and {quote(second)}")]
            other = along_route(case, graph, first, "").at
            also = [(f"{quote(first)} is granted here", other)] if other else []
        else:
            breaches = [along_route(case, graph, tool, f"can reach {quote(tool)}") for tool in reached[0]]
            also = []
        for breach in breaches:
            stated = [("the rule is here", rule.at)] if breach.at else []
            yield breach._replace(
                message=f"{breach.message}, against rule {quote(rule.name)}",
                at=breach.at or rule.at,
                related=(*also, *stated),
                exempt=rule.exempt,
            )
