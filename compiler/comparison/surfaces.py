"""What changes for an agent between two surfaces."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from ..model import ids
from ..model.host_tools import HOST_TOOLS
from ..model.limits import Limit, Terms
from ..model.surface import Access, Tokens
from ..model.weakening import ToolMatch
from ..model.words import listing, quote
from ..proof.graph import Graph
from ..proof.status import CALLABLE, exposures
from ..proof.subjects import Peers
from .boundaries import closed, opened
from .tools import match_tools

_KINDS = ("gained", "moved", "lost")


class Side(NamedTuple):
    """An agent before, or after."""

    peers: Peers
    graph: Graph

    @property
    def tokens(self) -> Tokens:
        return self.peers.runtime.tokens(self.peers.surface, self.graph.toolbox)


class ToolChange(NamedTuple):
    """`kind` is `gained`, `lost` or `moved`; `before` and `after` are exposures."""

    tool: str
    kind: str
    before: str | None
    after: str | None
    privileged: bool
    path: tuple[str, ...]


class SurfaceChange(NamedTuple):
    """`openings` are new access that is no new tool. `notes` are changes that give none."""

    tools: list[ToolChange]
    openings: list[str]
    notes: list[str]
    cache_lost: bool
    tokens_before: Tokens | None
    tokens_after: Tokens | None

    @property
    def new_access(self) -> bool:
        return bool(self.openings) or any(change.kind == "gained" for change in self.tools)

    @property
    def empty(self) -> bool:
        return not (self.tools or self.openings or self.notes)


def side_of(agent: str, graph: Graph) -> Side | None:
    if agent not in graph.peers_of:
        return None
    return Side(peers=graph.peers_of[agent], graph=graph)


def compare(old: Side | None, new: Side | None, tools: ToolMatch | None = None) -> SurfaceChange:
    """A side is None if the agent does not exist there."""
    openings: list[str] = []
    notes: list[str] = []
    before = exposures(*old) if old else {}
    renamed: dict[str, str] = {}
    if old and new:
        tools = tools or match_tools(old.graph.toolbox, new.graph.toolbox)
        renamed = _renamed(before, tools)
        dropped, added = _changed_terms(old.peers, new.peers, renamed, tools)
        guards = old.peers.surface.guard, new.peers.surface.guard
        openings += [*dropped, *opened(*guards, tools), *_of_subagents(old, new, tools)]
        notes += [*added, *closed(*guards), *_notes(old.peers, new.peers, renamed)]
    if new:
        openings[:0] = _openings(old.peers if old else None, new.peers, renamed)
    return SurfaceChange(
        tools=sorted(_tool_changes(old, new, before, renamed), key=_urgency),
        openings=openings,
        notes=notes,
        cache_lost=bool(old and new and old.peers.surface.direct != new.peers.surface.direct),
        tokens_before=old.tokens if old else None,
        tokens_after=new.tokens if new else None,
    )


def _renamed(names: Iterable[str], tools: ToolMatch) -> dict[str, str]:
    """The new name of each old tool that has one other name now."""
    renamed = {}
    for name in names:
        successors = tools.now([name])
        if len(successors) == 1 and name not in successors:
            [renamed[name]] = successors
    return renamed


def _tool_changes(
    old: Side | None, new: Side | None, exposed: Mapping[str, str], renamed: Mapping[str, str]
) -> Iterator[ToolChange]:
    old_names = {renamed.get(name, name): name for name in exposed}
    before = {name: exposed[old_name] for name, old_name in old_names.items()}
    after = exposures(*new) if new else {}
    kept = before.keys() & after.keys()
    for name in before.keys() | after.keys():
        was, now = before.get(name), after.get(name)
        side, tool = (new, name) if now else (old, old_names[name])
        if was == now or side is None:
            continue
        toolbox = side.graph.toolbox
        is_other_name = not kept.isdisjoint(toolbox.aliases.get(tool, ()))
        if is_other_name and {was, now} == {None, "indirect"}:
            continue
        known = toolbox.tools.get(tool)
        yield ToolChange(
            tool=tool,
            kind=_kind(was, now),
            before=was,
            after=now,
            privileged=tool not in HOST_TOOLS and (known is None or known.access != "agent"),
            path=side.graph.way(side.peers, tool).path,
        )


def _kind(was: str | None, now: str | None) -> str:
    if was is None or (now in CALLABLE and was not in CALLABLE):
        return "gained"
    if now is None or (was in CALLABLE and now not in CALLABLE):
        return "lost"
    return "moved"


def _urgency(change: ToolChange) -> tuple[int, bool, bool, str]:
    """Gains come first, and among them the privileged and then the indirect ones."""
    gained = change.kind == "gained"
    is_privileged_gain = gained and change.privileged
    is_indirect_gain = gained and change.after == "indirect"
    return _KINDS.index(change.kind), not is_privileged_gain, not is_indirect_gain, change.tool


def _openings(old: Peers | None, new: Peers, renamed: Mapping[str, str]) -> Iterator[str]:
    if gained := new.surface.helper_tools - _helper_tools(old, renamed):
        yield f"its helper gains {listing(gained)}"
    if old and new.surface.has_unknown_host and not old.surface.has_unknown_host:
        yield "it has no `host` now, so it may have any tool of whichever host runs it"
    old_findings = old.surface.findings if old else ()
    for finding in new.surface.findings:
        opens = finding.rule in (ids.PRIVILEGED_ROUTE, ids.UNGRANTED_TOOL)
        if opens and finding not in old_findings:
            yield f"it {finding.message}"


def _of_subagents(old: Side, new: Side, tools: ToolMatch) -> Iterator[str]:
    """A subagent that the policy does not name has all that its parent has."""
    parent = new.peers.surface
    for name, was in old.peers.surface.subagents:
        now = dict(parent.subagents).get(name, parent)
        if gained := now.callable_tools - tools.now(was.callable_tools):
            yield f"its helper {quote(name)} gains {listing(gained)}"
        if unasked := (tools.now(was.asked) & now.callable_tools) - now.asked:
            yield f"its helper {quote(name)} no longer needs a person for {listing(unasked)}"
        # Its parent's guard holds it too, so it gains only what both let through.
        if any(opened(was.guard, parent.guard, tools)):
            for opening in opened(was.guard, now.guard, tools):
                yield f"for its helper {quote(name)}, {opening}"


def _helper_tools(old: Peers | None, renamed: Mapping[str, str]) -> frozenset[str]:
    return frozenset(renamed.get(name, name) for name in (old.surface.helper_tools if old else ()))


def _changed_terms(
    old: Peers, new: Peers, renamed: Mapping[str, str], tools: ToolMatch
) -> tuple[list[str], list[str]]:
    """The conditions that calls no longer have to meet, and those that they now have to."""
    dropped, added = [], []
    for old_name, accesses in sorted(old.surface.by_tool.items()):
        name = renamed.get(old_name, old_name)
        was = _real_terms(accesses, tools.old_limit)
        now = _real_terms(new.surface.by_tool.get(name, ()), tools.new_limit)
        if now and was != now:
            dropped += [f"{quote(name)} no longer needs that {each}" for each in _lost(was, now)]
            added += [f"{quote(name)} now needs that {each}" for each in _lost(now, was)]
    return dropped, added


def _real_terms(accesses: Iterable[Access], follow: Callable[[Limit], Limit]) -> list[Terms]:
    return [each.terms._replace(limits=tuple(map(follow, each.terms.limits))) for each in accesses]


def _lost(one: list[Terms], other: list[Terms]) -> list[str]:
    """What every way to call a tool asks on one side, and some way on the other does not."""
    lost = set()
    for terms in other:
        fewest = min((terms.looser_than(each) for each in one), key=len)
        lost.update(fewest)
    return sorted(lost)


def _notes(old: Peers, new: Peers, renamed: Mapping[str, str]) -> Iterator[str]:
    if moved := renamed.keys() & old.surface.held:
        yield f"these have other names now: {listing(moved)}"
    for what, was, now in (
        ("runtime", old.runtime.name, new.runtime.name),
        ("mode", old.surface.mode, new.surface.mode),
        ("profile", old.surface.profile, new.surface.profile),
    ):
        if was and now and was != now:
            yield f"its {what} goes from {quote(was)} to {quote(now)}"
    if old.surface.listing_tokens != new.surface.listing_tokens:
        yield f"its `listing_tokens` goes from {_budget(old)} to {_budget(new)}"
    if bound := dict(new.surface.subagents).keys() - dict(old.surface.subagents):
        yield f"these helpers have a role of their own now: {listing(bound)}"
    if lost := _helper_tools(old, renamed) - new.surface.helper_tools:
        yield f"its helper loses {listing(lost)}"


def _budget(peers: Peers) -> str:
    most = peers.surface.listing_tokens
    return "the default" if most is None else f"{most:,}"
