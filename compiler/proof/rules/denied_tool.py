"""No path leads to a denied tool."""

from collections.abc import Iterator
from dataclasses import replace

from ...model import ids
from ...model.findings import ARTIFACT, Finding
from ...model.host_tools import BASH, SHELL
from ...model.words import listing, quote
from ..blame import along_way
from ..graph import Graph
from ..subjects import Peers


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    denies = peers.role.denies
    for tool in sorted(graph.reach(peers).intersection(denies)):
        denial = denies[tool]
        message = f"can reach {quote(tool)}, which role {quote(denial.role)} denies"
        finding = along_way(ids.DENIED_TOOL, message, tool, peers, graph)
        if finding.at and not finding.at.file.startswith(ARTIFACT):
            yield replace(finding, related=(("denied here", denial.at),))
        else:
            yield replace(finding, at=denial.at)

    yield from _done_by_a_shell(peers, graph)


def _done_by_a_shell(peers: Peers, graph: Graph) -> Iterator[Finding]:
    """Reports a shell within reach of a role that denies the host's file or web tools."""
    reach, denies = graph.reach(peers), peers.role.denies
    kinds = graph.shell_work(peers).intersection(denies) - reach
    if BASH in reach and BASH not in denies and kinds:
        denial = denies[min(kinds)]
        message = f"can reach `{BASH}`, which does the work of {listing(kinds)}, "
        message += f"which role {quote(denial.role)} denies"
        finding = along_way(ids.DENIED_TOOL, message, BASH, peers, graph)
        yield replace(finding, at=denial.at, help=f"deny `{SHELL}` too, or {finding.help}")
