"""The runtime will really start as it was compiled to."""

from collections.abc import Iterator

from ...model import ids
from ...model.findings import Finding, in_artifact
from ..graph import Graph
from ..subjects import Peers


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    """Reports an agent that would not start, unless its runtime has already named the cause."""
    surface = peers.surface
    has_cause = any(finding.rule == ids.AMA_INACTIVE for finding in surface.findings)
    if not surface.starts and not has_cause:
        message = "would not start as it was compiled to"
        at = in_artifact(peers.file)
        yield Finding(
            rule=ids.AMA_INACTIVE, message=message, at=at, help="run `amac compile --force`"
        )
    if peers.uncapped_mode and not peers.is_uncapped:
        yield Finding(
            rule=ids.AMA_INACTIVE,
            message=f"runs in mode `{surface.mode}`, and the policy says `{peers.uncapped_mode}`",
            help="compile, then apply",
            severity="warning",
        )
