"""The policy's own `rules` hold."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ...model import ids
from ...model.findings import ARTIFACT, Finding, Location
from ...model.host_tools import ADD_A_HOST, BASH, HOST_TOOLS
from ...model.roles import Rule
from ...model.surface import Names
from ...model.words import listing, quote
from ..blame import along_way, opening_line
from ..cuts import for_never_all
from ..graph import Graph
from ..subjects import Peers
from . import no_flow

# Makes the finding for a message and a tool.
_Blame = Callable[[str, str], Finding]


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    for rule in peers.rules:
        findings = list(_broken(rule, peers, graph))
        if not findings and peers.surface.has_unknown_host:
            findings += _cannot_know(rule)
        for finding in findings:
            yield replace(finding, policy_rule=rule.name)


def _broken(rule: Rule, peers: Peers, graph: Graph) -> Iterator[Finding]:
    if rule.kind == "no_flow":
        yield from no_flow.broken(rule, peers, graph)
        return
    reach = graph.unasked_reach(peers) if rule.kind == "never_all" else graph.reach(peers)
    entries = [graph.with_like_tools(peers, entry) for entry in rule.matched]
    touched = [entry for entry in entries if not entry.isdisjoint(reach)]
    if len(touched) <= rule.most:
        return
    reached = [entry & reach for entry in touched]
    blame = partial(along_way, ids.POLICY_RULE, peers=peers, graph=graph)
    if rule.kind == "never_all":
        yield _has_all(rule, reached, peers, graph, blame)
    elif rule.kind == "separate":
        yield _not_separate(rule, reached[0], reached[1], blame)
    else:
        for tool in sorted(reached[0]):
            yield _against(rule, blame(f"can reach {quote(tool)}", tool))


def _has_all(
    rule: Rule, reached: list[Names], peers: Peers, graph: Graph, blame: _Blame
) -> Finding:
    tools = [min(entry & peers.surface.held or entry) for entry in reached]
    tools = list(dict.fromkeys(tools))
    finding = blame(f"can reach {' and '.join(map(quote, tools))}", tools[-1])
    return replace(
        finding,
        message=f"{finding.message}, which is all that rule {quote(rule.name)} keeps apart",
        at=rule.at,
        help=for_never_all(peers, reached, graph),
        related=tuple(opening_line(tool, peers, graph) for tool in tools),
    )


def _not_separate(rule: Rule, one_entry: Names, other_entry: Names, blame: _Blame) -> Finding:
    if len(one_entry | other_entry) == 1:
        [tool] = one_entry
        return _against(rule, blame(f"can reach {quote(tool)}, which is in both entries", tool))
    first = min(one_entry - other_entry or one_entry)
    second = min(other_entry - {first})
    finding = blame(f"can reach both {quote(first)} and {quote(second)}", second)
    related = []
    if granted := _policy_line(blame("", first)):
        related.append((f"{quote(first)} is granted here", granted))
    return _against(rule, finding, *related)


def _against(rule: Rule, finding: Finding, *related: tuple[str, Location]) -> Finding:
    message = f"{finding.message}, against rule {quote(rule.name)}"
    if _policy_line(finding):
        return replace(finding, message=message, related=(*related, ("the rule is here", rule.at)))
    return replace(finding, message=message, related=related, at=rule.at)


def _policy_line(finding: Finding) -> Location | None:
    if finding.at and not finding.at.file.startswith(ARTIFACT):
        return finding.at
    return None


def _cannot_know(rule: Rule) -> Iterator[Finding]:
    unknown = [tool for tool in HOST_TOOLS if any(tool in entry for entry in rule.entries)]
    if not unknown and any(BASH in entry for entry in rule.entries):
        unknown = [BASH]
    if unknown:
        yield Finding(
            rule=ids.UNKNOWN_HOST,
            message=f"has no `host`, so nothing shows whether it has {listing(unknown)}, "
            f"which rule {quote(rule.name)} is about",
            at=rule.at,
            help=f"{ADD_A_HOST}; or add it to the rule's `only`",
        )
