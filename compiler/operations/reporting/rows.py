"""The report's matrix: what each agent's artifact gives it, beside what the policy gives it now."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from ...model.findings import Finding, Location
from ...model.host_tools import BASH, SHELL
from ...model.words import natural, quote
from ...proof.graph import Graph
from ...proof.status import ToolStatus
from ...proof.subjects import Peers
from ..reviewing.explain import statuses
from .abilities import Line, abilities_of
from .conditions import Condition, conditions_on


class Cell(NamedTuple):
    """`kind` is an exposure, `denied`, `missing` (granted, and out of reach) or `none`.

    A tool that `comes_with_runtime` has no line in a role: the agent's own line is behind it.
    """

    kind: str
    reason: str
    path: tuple[str, ...] = ()
    at: Location | None = None
    conditions: tuple[Condition, ...] = ()
    comes_with_runtime: bool = False

    @property
    def is_reached(self) -> bool:
        return bool(self.path)


class Row(NamedTuple):
    """Agents or helpers whose cells are the same. `pending` has those that compiling would change."""

    agents: list[str]
    peers: Peers
    cells: Mapping[str, Cell]
    pending: Mapping[str, Cell]
    abilities: Mapping[str, list[Line]]


_NO_ACCESS = Cell(kind="none", reason="no path leads to it")


def rows_of(checked_in: Graph, compiled: Graph, findings: Iterable[Finding]) -> list[Row]:
    agents_of = defaultdict(list)
    for name in sorted(checked_in.named, key=natural):
        agents_of[checked_in.named[name], compiled.named.get(name)].append(name)
    named = defaultdict(set)
    for finding in findings:
        if finding.tool:
            named[finding.agent].add(finding.tool)

    cells_of = cache(_cells)
    rows = []
    for (peers, compiled_peers), agents in agents_of.items():
        now = cells_of(peers, checked_in)
        pending = _changed(now, cells_of(compiled_peers, compiled) if compiled_peers else {})
        # Whatever a finding names has a cell, which leads to that finding.
        spoken_of = set(pending).union(*(named[agent] for agent in agents))
        cells = dict.fromkeys(sorted(spoken_of), _NO_ACCESS) | now
        rows.append(Row(agents, peers, cells, pending, abilities_of(peers, checked_in)))
    return rows


def _changed(now: Mapping[str, Cell], compiled: Mapping[str, Cell]) -> dict[str, Cell]:
    changed = {}
    for tool in sorted({*now, *compiled}):
        before, after = now.get(tool, _NO_ACCESS), compiled.get(tool, _NO_ACCESS)
        if (before.kind, before.conditions) != (after.kind, after.conditions):
            changed[tool] = after
    return changed


def _cells(peers: Peers, graph: Graph) -> dict[str, Cell]:
    cells = {}
    for status in statuses(peers, graph):
        cells[status.tool] = _cell(status, peers, graph)
    if shells := [tool for tool in (SHELL, BASH) if tool in graph.reach(peers)]:
        # As for `who-can`, a shell counts for all the work that it can do, even if it needs a person.
        for work in (BASH, *sorted(graph.shell_work(peers))):
            if not cells.get(work, _NO_ACCESS).is_reached:
                cells[work] = _done_by(shells[0], cells[shells[0]], work)
    for tool in sorted(peers.role.grants.keys() - cells.keys()):
        grant = peers.role.grants[tool]
        reason = f"role {quote(grant.role)} grants it, but the artifact does not give it"
        cells[tool] = Cell(kind="missing", reason=reason, at=grant.at)
    return cells


def _done_by(shell: str, cell: Cell, work: str) -> Cell:
    reason = f"{quote(shell)} can do this, and is {cell.reason}"
    return cell._replace(kind="indirect", reason=reason, path=(*cell.path, work))


def _cell(status: ToolStatus, peers: Peers, graph: Graph) -> Cell:
    cell = Cell(
        kind=status.exposure or "denied",
        # The conditions are shown by themselves.
        reason=status.reason.partition("; only if ")[0],
        path=status.path,
        at=status.at,
        conditions=conditions_on(status.tool, peers),
    )
    if cell.at or not cell.is_reached:
        return cell
    first = graph.way(peers, status.tool).first
    if first not in peers.surface.added:
        return cell
    reason = peers.runtime.why_added(first)
    if first != status.tool or first in peers.role.denies:
        reason = f"{cell.reason}: {reason}"
    cell = cell._replace(reason=reason)
    cause = peers.runtime.added_with.get(first)
    if cause is None:
        return cell._replace(comes_with_runtime=True)
    if cause in peers.role.grants:
        return cell._replace(at=peers.role.grants[cause].at)
    return cell
