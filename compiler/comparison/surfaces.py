"""What changes for an agent between two surfaces."""

from collections.abc import Iterator
from typing import NamedTuple

from ..model import ids
from ..model.host_tools import HOST_TOOLS
from ..model.surface import Tokens
from ..model.words import listing, quote
from ..proof.graph import Graph
from ..proof.status import CALLABLE, exposures
from ..proof.subjects import Peers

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


def compare(old: Side | None, new: Side | None, surely: bool = False) -> SurfaceChange:
    """A side is None if the agent does not exist there. `surely` is as for `Limit.surely_implies`."""
    openings: list[str] = []
    notes: list[str] = []
    cache_lost = False
    if new:
        openings += _openings(old.peers if old else None, new.peers)
    if old and new:
        openings += _dropped_conditions(old.peers, new.peers, "no longer needs", surely)
        notes += _dropped_conditions(new.peers, old.peers, "now needs", surely)
        notes += _notes(old.peers, new.peers)
        cache_lost = old.peers.surface.direct != new.peers.surface.direct
    return SurfaceChange(
        tools=sorted(_tool_changes(old, new), key=_urgency),
        openings=openings,
        notes=notes,
        cache_lost=cache_lost,
        tokens_before=old.tokens if old else None,
        tokens_after=new.tokens if new else None,
    )


def _tool_changes(old: Side | None, new: Side | None) -> Iterator[ToolChange]:
    before = exposures(*old) if old else {}
    after = exposures(*new) if new else {}
    kept = before.keys() & after.keys()
    for tool in before.keys() | after.keys():
        was, now = before.get(tool), after.get(tool)
        side = new if now else old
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


def _openings(old: Peers | None, new: Peers) -> Iterator[str]:
    old_helper = old.surface.helper_tools if old else frozenset()
    if gained := new.surface.helper_tools - old_helper:
        yield f"its helper gains {listing(gained)}"
    old_findings = old.surface.findings if old else ()
    for finding in new.surface.findings:
        opens = finding.rule in (ids.PRIVILEGED_ROUTE, ids.UNGRANTED_TOOL) and not finding.outdated
        if opens and finding not in old_findings:
            yield f"it {finding.message}"


def _dropped_conditions(one: Peers, other: Peers, verb: str, surely: bool) -> Iterator[str]:
    """What `one` asks of a call and `other` does not. A narrower limit asks all that a wider does."""
    limited = {each.tool for each in one.surface.accesses if each.terms.words}
    for tool in sorted(limited & other.surface.held):
        dropped: set[str] = set()
        for access in other.surface.by_tool[tool]:
            lacking = [
                access.terms.looser_than(earlier.terms, surely)
                for earlier in one.surface.by_tool[tool]
            ]
            fewest = min(lacking, key=len)
            dropped.update(fewest)
        for condition in sorted(dropped):
            yield f"{quote(tool)} {verb} that {condition}"


def _notes(old: Peers, new: Peers) -> Iterator[str]:
    for what, was, now in (
        ("runtime", old.runtime.name, new.runtime.name),
        ("mode", old.surface.mode, new.surface.mode),
        ("profile", old.surface.profile, new.surface.profile),
    ):
        if was and now and was != now:
            yield f"its {what} goes from {quote(was)} to {quote(now)}"
    if old.surface.listing_tokens != new.surface.listing_tokens:
        yield f"its `listing_tokens` goes from {_budget(old)} to {_budget(new)}"
    if lost := old.surface.helper_tools - new.surface.helper_tools:
        yield f"its helper loses {listing(lost)}"


def _budget(peers: Peers) -> str:
    most = peers.surface.listing_tokens
    return "the default" if most is None else f"{most:,}"
