"""Direct server tools at the first prompt are within the cap."""

from collections.abc import Iterator
from dataclasses import replace

from ...model import ids
from ...model.findings import Finding, editable, in_artifact
from ...model.words import count, listing
from ..graph import Graph
from ..subjects import Peers


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    if len(peers.surface.capped) > peers.role.cap:
        yield _over_the_cap(peers, graph)


def _over_the_cap(peers: Peers, graph: Graph) -> Finding:
    role, surface = peers.role, peers.surface
    direct = surface.tools_named(surface.capped)
    chosen = direct.intersection(role.direct)
    last = max(chosen or direct)
    finding = Finding(
        rule=ids.CAP,
        message=f"has {count(len(surface.capped), 'direct server tool')}, and its cap is {role.cap}",
        at=role.cap_at,
        help=f"deny some, or move them from `direct` to `allow`: {listing(direct, 16)}",
        path=graph.way(peers, last).path,
    )
    all_granted = direct <= role.grants.keys() | surface.added
    if not (surface.starts and all_granted):
        at = in_artifact(peers.file)
        return replace(finding, at=at, help=f"they are {listing(direct, 16)}")
    if editable(role.cap_at):
        related = (("made direct here", role.direct[last].at),) if chosen else ()
        return replace(finding, related=related)
    if chosen and role.cap_at:
        # A built-in profile means nothing to the user of a runtime that has none.
        related = (("the cap is set here", role.cap_at),) if surface.profile else ()
        return replace(finding, at=role.direct[last].at, related=related)
    return finding
