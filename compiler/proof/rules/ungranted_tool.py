"""Every tool that an agent holds was granted, or added by the runtime."""

from collections.abc import Iterator
from dataclasses import replace

from ...model import ids
from ...model.findings import Finding
from ...model.words import quote
from ..blame import along_way
from ..graph import Graph
from ..subjects import Peers


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    if not peers.has_policy:
        return
    role, surface = peers.role, peers.surface
    for tool in sorted(surface.held - role.grants.keys() - surface.added):
        message = f"has {quote(tool)}, which role {quote(role.name)} does not grant"
        finding = along_way(ids.UNGRANTED_TOOL, message, tool, peers, graph)
        related = ((f"role {quote(role.name)} is here", role.at),) if role.at else ()
        yield replace(finding, related=related)
