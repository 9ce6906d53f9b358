"""No path leads to an unreviewed tool, or to a leader or admin tool that `privileged` did not name."""

from collections.abc import Iterator, Sequence

from ...model.roles import Rule
from ...model.words import nearest, quote
from ...runtimes.pi.names import carries_leader_key, server_prefixes
from ..blame import along_route
from ..case import Breach, Case
from ..graph import Graph

_KINDS = {"leader": "a leader-only route", "admin": "an admin route", None: "which is unreviewed"}


def check(case: Case, graph: Graph, rules: Sequence[Rule]) -> Iterator[Breach]:
    tools = graph.toolbox.tools
    suspects = [name for name in graph.reach(case) if name not in tools or tools[name].access != "agent"]
    for name in sorted(suspects):
        if name not in tools:
            yield _uncatalogued(case, graph, name)
        elif name not in case.role.privileged:
            yield along_route(case, graph, name, f"can reach {quote(name)}, {_KINDS[tools[name].access]}")


def _uncatalogued(case: Case, graph: Graph, name: str) -> Breach:
    if carries_leader_key(name):
        return along_route(case, graph, name, f"can reach {quote(name)}, which carries the leader's key")
    breach = along_route(case, graph, name, f"can reach {quote(name)}, which no catalog classifies")
    # A team with no policy has no catalog of its own extensions yet. Their tools are no server's routes.
    on_server = case.runtime == "mcp" or name.startswith(server_prefixes())
    typo = None if on_server else nearest(name, graph.toolbox.tools)
    return breach._replace(
        help=" ".join(filter(None, [typo, "add it to a catalog with its access class, or take it away"])),
        severity="warning" if case.stance == "unmanaged" and not on_server else "error",
    )
