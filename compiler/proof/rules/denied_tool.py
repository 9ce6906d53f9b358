"""No path leads to a denied tool."""

from collections.abc import Iterator, Sequence

from ...load.built_in import fixed
from ...model.roles import Rule
from ...model.words import quote
from ..blame import along_route
from ..case import Breach, Case
from ..graph import Graph


def check(case: Case, graph: Graph, rules: Sequence[Rule]) -> Iterator[Breach]:
    for tool in sorted(graph.reach(case).intersection(case.role.denies)):
        denial = case.role.denies[tool]
        breach = along_route(case, graph, tool, f"can reach {quote(tool)}, which role {quote(denial.role)} denies")
        if breach.at:
            yield breach._replace(related=(("denied here", denial.at),))
        else:
            yield breach._replace(at=denial.at)

    if helper := case.helper:
        paths = {tool: path for held in sorted(case.helped) for tool, path in graph.reach_from(held).items()}
        for tool in sorted(paths.keys() & helper.denies.keys()):
            yield Breach(
                f"has a helper that can reach {quote(tool)}, which role {quote(helper.name)} denies",
                f"take {quote(paths[tool][0])} away from the helper",
                tool,
                at=helper.denies[tool].at,
                path=(case.role.name, fixed("pi")["spawn"], helper.name, *paths[tool]),
            )
