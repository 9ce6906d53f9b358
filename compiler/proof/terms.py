"""The terms of a grant hold by every route: in the artifact, and through other tools."""

from collections.abc import Iterator
from dataclasses import replace

from ..model import host_tools, ids
from ..model.findings import Finding, in_artifact
from ..model.limits import ABOUT_PATHS, Terms
from ..model.words import listing, quote
from .blame import along_way
from .graph import Graph
from .subjects import Peers


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    role = peers.role
    for tool in sorted(role.tools_with_terms & graph.reach(peers)):
        terms = role.terms(tool, graph.toolbox)
        if tool in peers.surface.held:
            yield from _in_the_artifact(tool, terms, peers)
        yield from _through_other_tools(tool, terms, peers, graph)
    yield from _through_the_host(peers, graph)


def _in_the_artifact(tool: str, terms: Terms, peers: Peers) -> Iterator[Finding]:
    """Not even a rollback may loosen a limit or drop an `ask`. A last day only some runtimes keep."""
    if not peers.runtime.keeps_terms:
        terms = terms._replace(until=None)
    for access in peers.surface.by_tool[tool]:
        lacking = access.terms.looser_than(terms, surely=True)
        if lacking:
            is_only_the_day = not access.terms.looser_than(terms._replace(until=None), surely=True)
            yield Finding(
                rule=ids.LIMIT_BYPASS,
                message=f"can call {quote(tool)} without the condition that {' and '.join(lacking)}",
                at=in_artifact(peers.file),
                help="run `amac compile`, then `amac apply`",
                tool=tool,
                path=(peers.role.name, tool),
                outdated="other" if is_only_the_day else None,
            )
            return


def _through_other_tools(tool: str, terms: Terms, peers: Peers, graph: Graph) -> Iterator[Finding]:
    terms = terms._replace(until=None)
    if not terms.words:
        return
    for other in sorted(graph.holders(peers, frozenset([tool])) - {tool}):
        is_alias = other in graph.toolbox.aliases.get(tool, ())
        its_terms = [access.terms for access in peers.surface.by_tool[other]]
        if all(_binds_as_much(each, terms, is_alias) for each in its_terms):
            continue
        how = "another name for it" if is_alias else "which can do its work"
        message = f"can get round the conditions on {quote(tool)} with {quote(other)}, {how}"
        finding = along_way(ids.LIMIT_BYPASS, message, other, peers, graph)
        help = f"put {quote(other)} under the same conditions, or {finding.help}"
        related = (("the conditions are set here", peers.role.terms_at(tool)),)
        yield replace(finding, tool=tool, path=(*finding.path, tool), help=help, related=related)


def _binds_as_much(other: Terms, terms: Terms, is_alias: bool) -> bool:
    """Another tool has its own arguments, so there it is enough that some have each condition."""
    if is_alias:
        return not other.looser_than(terms._replace(arguments=None), surely=True)
    return not _of_any_argument(other).looser_than(_of_any_argument(terms), surely=True)


def _of_any_argument(terms: Terms) -> Terms:
    limits = tuple(limit._replace(argument="") for limit in terms.limits)
    return terms._replace(limits=limits, arguments=None)


def _through_the_host(peers: Peers, graph: Graph) -> Iterator[Finding]:
    """One warning for each limit whose job the host's own tools can do."""
    unasked = graph.unasked_reach(peers).intersection(host_tools.HOST_TOOLS)
    for statement in peers.role.limits if unasked else ():
        limited, ways_round = [], set()
        for tool in sorted(statement.tools & peers.surface.held):
            if alike := _alike_in_the_host(tool, peers, graph) & unasked:
                limited.append(tool)
                ways_round |= alike
        if limited:
            held = graph.holders(peers, frozenset(ways_round), unasked=True)
            yield Finding(
                rule=ids.LIMIT_BYPASS,
                message=f"can get round the limit on {listing(limited, 3)} with {listing(held)}",
                at=statement.at,
                help="deny them, or put them under `ask`",
                severity="warning",
                tool=limited[0],
            )


def _alike_in_the_host(tool: str, peers: Peers, graph: Graph) -> set[str]:
    terms = peers.role.terms(tool, graph.toolbox)
    alike = set()
    for limit in terms.limits:
        if limit.kind == "hosts":
            alike.add(host_tools.WEB)
        elif limit.kind in ABOUT_PATHS and graph.toolbox.tools[tool].effects == {"read"}:
            alike.add(host_tools.READ)
        elif limit.kind in ABOUT_PATHS:
            alike.add(host_tools.WRITE)
    return alike
