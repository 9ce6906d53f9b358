"""The terms of a grant hold by every route: in the artifact, and through every door."""

from collections.abc import Iterator

from ..model import ids
from ..model.findings import Finding, in_artifact
from ..model.limits import Terms
from ..model.words import quote
from .boundaries import in_place
from .doors import of_boundaries, of_terms
from .graph import Graph
from .subjects import Peers


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    role = peers.role
    for tool in sorted(role.tools_with_terms & peers.surface.held):
        yield from _in_the_artifact(tool, role.terms(tool, graph.toolbox), peers)
    yield from of_terms.check(peers, graph)
    yield from in_place.check(peers, graph)
    yield from of_boundaries.check(peers, graph)


def _in_the_artifact(tool: str, terms: Terms, peers: Peers) -> Iterator[Finding]:
    """Reports an access with looser terms than the role's, even in a rollback."""
    if not peers.surface.ends_exceptions:
        terms = terms._replace(until=None)
    for access in peers.surface.by_tool[tool]:
        if lacking := access.terms.looser_than(terms, surely=True):
            yield Finding(
                rule=ids.LIMIT_BYPASS,
                message=f"can call {quote(tool)} without the condition that {' and '.join(lacking)}",
                at=in_artifact(peers.file),
                help="run `amac compile`, then `amac apply`",
                tool=tool,
                path=(peers.role.name, tool),
            )
            return
