"""From the way to a tool to the line that opens it, and the advice that closes it."""

from dataclasses import replace

from ..model.findings import Finding, Location, in_artifact
from ..model.host_tools import HOST_TOOLS
from ..model.ids import RuleId
from ..model.roles import Statement
from ..model.words import quote
from .graph import Graph
from .subjects import Peers


def along_way(rule: RuleId, message: str, tool: str, peers: Peers, graph: Graph) -> Finding:
    """A finding about a tool that the agents reach."""
    way = graph.way(peers, tool)
    first, source = quote(way.first), way.source
    finding = Finding(rule=rule, message=message, tool=tool, path=way.path)
    if way.first in peers.surface.added:
        return replace(finding, help=peers.runtime.why_added(way.first))
    if not isinstance(source, Statement):
        help = peers.runtime.how_to_drop(way.first)
        return replace(finding, help=help, at=in_artifact(peers.file))
    if source.built_in:
        help = f"{first} comes with built-in role `{source.role}`; deny it in a role of your own"
        return replace(finding, help=help, related=(("granted here", source.at),))
    if source.key == "exceptions":
        help = f"take {first} out of this exception"
    elif source.exact:
        help = f"remove {first} from role {quote(source.role)}"
    else:
        help = f"narrow {quote(source.selector)} in role {quote(source.role)}, or deny {first}"
    return replace(finding, help=help, at=source.at)


def opening_line(tool: str, peers: Peers, graph: Graph) -> tuple[str, Location]:
    """One step of a longer way: who has a tool, through what, and the line that gives it."""
    way = graph.way(peers, tool)
    label = f"role {quote(peers.role.name)} gets {quote(tool)}"
    if way.first != tool:
        label += f" through {quote(way.first)}"
    if isinstance(way.source, Statement):
        return f"{label} here", way.source.at
    key = "host" if way.first in HOST_TOOLS else "role"
    return f"{label} from its {way.source}", graph.first_agent(peers).setting_at(key)
