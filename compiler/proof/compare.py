"""What changes for an agent between two surfaces."""

from collections.abc import Iterator
from typing import NamedTuple

from ..model.words import listing, quote
from ..runtimes.tokens import Tokens, estimate
from .case import Case
from .graph import Graph
from .standing import CALLABLE, exposures

Side = tuple[Case, Graph] | None


class ToolChange(NamedTuple):
    """`kind` is `gained`, `lost` or `moved`; `before` and `after` are exposures."""

    tool: str
    kind: str
    before: str | None
    after: str | None
    privileged: bool
    path: tuple[str, ...]


class SurfaceChange(NamedTuple):
    """`openings` are new access that is no one tool of the agent's own; `notes` are changes that give none."""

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


def compare(old: Side, new: Side) -> SurfaceChange:
    before, after = (exposures(*side) if side else {} for side in (old, new))
    tools = []
    for tool in before.keys() | after.keys():
        was, now = before.get(tool), after.get(tool)
        side = new if now else old
        if was == now or side is None:
            continue
        kind = "moved" if was and now else "gained" if now else "lost"
        if kind == "moved" and (was in CALLABLE) != (now in CALLABLE):
            kind = "gained" if now in CALLABLE else "lost"
        known = side[1].toolbox.tools.get(tool)
        privileged = known is None or known.access != "agent"
        tools.append(ToolChange(tool, kind, was, now, privileged, side[1].route(side[0], tool).path))
    tools.sort(key=_urgency)
    tokens = [side and estimate(side[0].surface, side[0].runtime, side[1].toolbox) for side in (old, new)]
    return SurfaceChange(
        tools=tools,
        openings=list(_openings(old and old[0], new[0])) if new else [],
        notes=list(_notes(old[0], new[0])) if old and new else [],
        cache_lost=bool(old and new and old[0].surface.direct != new[0].surface.direct),
        tokens_before=tokens[0],
        tokens_after=tokens[1],
    )


def _urgency(change: ToolChange) -> tuple[int, bool, bool, str]:
    gained = change.kind == "gained"
    order = ("gained", "moved", "lost").index(change.kind)
    return order, not (gained and change.privileged), not (gained and change.after == "indirect"), change.tool


def _openings(old: Case | None, new: Case) -> Iterator[str]:
    if gained := new.helped - (old.helped if old else frozenset()):
        yield f"its helper gains {listing(gained)}"
    for defect in new.surface.defects:
        opens = defect.rule in ("privileged-route", "ungranted-tool") and not defect.dated
        if opens and not (old and defect in old.surface.defects):
            yield f"it {defect.message}"


def _notes(old: Case, new: Case) -> Iterator[str]:
    for what, was, now in (
        ("runtime", old.runtime, new.runtime),
        ("mode", old.surface.mode, new.surface.mode),
        ("profile", old.surface.profile, new.surface.profile),
    ):
        if was and now and was != now:
            yield f"its {what} goes from {quote(was)} to {quote(now)}"
    if lost := old.helped - new.helped:
        yield f"its helper loses {listing(lost)}"
