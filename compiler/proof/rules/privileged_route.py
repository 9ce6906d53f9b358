"""No path leads to an unreviewed tool, or to a privileged one that the role did not name."""

from collections.abc import Iterator
from dataclasses import replace

from ...model import ids
from ...model.catalog import Toolbox
from ...model.findings import Finding
from ...model.host_tools import HOST_TOOLS
from ...model.roles import Role
from ...model.surface import Names
from ...model.words import nearest, quote
from ..blame import along_way
from ..graph import Graph
from ..subjects import Peers

_KINDS = {"leader": "a leader-only route", "admin": "an admin route", None: "which is unreviewed"}


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    tools = graph.toolbox.tools
    forbidden = _forbidden(graph.reach(peers), peers.surface.held, peers.role, graph.toolbox)
    for name in sorted(forbidden):
        if name in tools:
            message = f"can reach {quote(name)}, {_KINDS[tools[name].access]}"
            yield along_way(ids.PRIVILEGED_ROUTE, message, name, peers, graph)
        else:
            yield _uncatalogued(name, peers, graph)


def _forbidden(reach: Names, held: Names, role: Role, toolbox: Toolbox) -> set[str]:
    permitted = toolbox.with_aliases(role.privileged)
    forbidden = set()
    for name in reach.difference(HOST_TOOLS):
        tool = toolbox.tools.get(name)
        if tool is None:
            forbidden.add(name)
        elif tool.privileged and name not in permitted:
            forbidden.add(name)
        elif tool.access is None and (name in held or not _has_reviewed_name(name, toolbox)):
            forbidden.add(name)
    return forbidden


def _has_reviewed_name(name: str, toolbox: Toolbox) -> bool:
    """Whether the tool has another name that is reviewed, and by which it is judged."""
    return any(toolbox.tools[alias].access for alias in toolbox.aliases.get(name, ()))


def _uncatalogued(name: str, peers: Peers, graph: Graph) -> Finding:
    kind = peers.runtime.unknown_tool(name)
    if kind == "leader":
        message = f"can reach {quote(name)}, which carries the leader's key"
        return along_way(ids.PRIVILEGED_ROUTE, message, name, peers, graph)
    message = f"can reach {quote(name)}, which no catalog classifies"
    finding = along_way(ids.PRIVILEGED_ROUTE, message, name, peers, graph)
    help = "add it to a catalog with its access class, or take it away"
    if kind == "server":
        return replace(finding, help=help)
    if typo := nearest(name, graph.toolbox.tools):
        help = f"{typo} {help}"
    return replace(finding, help=help)
