"""What the report's script draws the matrix from. `page/data.js` reads it.

Agents with the same cells share one row, so the size follows roles and not agents.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ..model.catalog import Tool
from ..model.findings import Location
from ..model.host_tools import HOST_TOOLS
from ..model.words import natural, printable
from ..operations.reporting.report import Report
from ..operations.reporting.rows import Cell, Row
from ..proof.graph import Graph
from .faults import Fault
from .html_terms import KINDS

_MOST_AROUND = 120
_Json = dict[str, Any]


def source_parts(at: Location) -> list[str]:
    """The line before, at and after a place. A minified file is one long line, so it may be cut."""
    source = (at.source or "").replace("\t", " ")
    start = end = 0
    if at.column:
        start = at.column - 1
        end = start + min(at.width, _MOST_AROUND)
    before, after = source[:start].lstrip(), source[end:].rstrip()
    if len(before) > _MOST_AROUND:
        before = "…" + before[-_MOST_AROUND:]
    if len(after) > _MOST_AROUND:
        after = after[:_MOST_AROUND] + "…"
    return [printable(part) for part in (before, source[start:end], after)]


class _Texts:
    """Sentences, places and paths repeat across tools and roles, so cells hold their numbers."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def number(self, text: str) -> int:
        return self.numbers.setdefault(printable(text), len(self.numbers))

    def place(self, at: Location | None) -> list[int]:
        if at is None:
            return [self.number(""), self.number("")]
        return [self.number(str(at)), self.number("".join(source_parts(at)))]

    def cells(self, cells: Mapping[str, Cell], columns: Mapping[str, int]) -> dict[int, list[int]]:
        return {columns[tool]: self._cell(cell) for tool, cell in cells.items()}

    def _cell(self, cell: Cell) -> list[int]:
        words = [cell.kind, cell.reason, " → ".join(cell.path[:-1])]
        numbers = [int(cell.comes_with_runtime), *map(self.number, words), *self.place(cell.at)]
        for condition in cell.conditions:
            numbers += [self.number(condition.words), *self.place(condition.at)]
        return numbers


def matrix_data(report: Report, faults: Sequence[Fault]) -> _Json:
    graph = report.proof.graph
    tools = _tools_shown(report)
    columns = {name: index for index, name in enumerate(tools)}
    texts = _Texts()
    rows = [_row(row, graph, texts, columns) for row in report.rows]

    row_of = {}
    for index, row in enumerate(report.rows):
        row_of.update(dict.fromkeys(row.agents, index))
    lines = {each.agent.name: each.agent.at for each in report.proof.subjects if each.surface.added}
    names = sorted(row_of, key=natural)
    agents = [[name, row_of[name], *texts.place(lines.get(name))] for name in names]

    sets = {}
    for name, members in report.sets.items():
        if in_matrix := sorted(columns[tool] for tool in members if tool in columns):
            sets[name] = in_matrix
    return {
        "kinds": {name: kind._asdict() for name, kind in KINDS.items()},
        "tools": [_tool(name, graph.toolbox.tools.get(name)) for name in tools],
        "sets": sets,
        "rows": rows,
        "agents": agents,
        "faults": [_fault(fault) for fault in faults],
        "texts": list(texts.numbers),
    }


def _tools_shown(report: Report) -> list[str]:
    """Each tool that has a cell, and the rest of each catalog in use; by catalog, then by name."""
    known = report.proof.graph.toolbox.tools
    names: set[str] = set()
    in_use: set[str] = set()
    for row in report.rows:
        names.update(row.cells)
        in_use.update(row.peers.surface.held, row.peers.role.grants)
    catalogs = {known[name].catalog for name in in_use if name in known}
    names.update(name for name, tool in known.items() if tool.catalog in catalogs)

    def catalog_of(name: str) -> str:
        if name in known:
            return known[name].catalog
        return ""

    return sorted(names, key=lambda name: (catalog_of(name), natural(name)))


def _tool(name: str, tool: Tool | None) -> list[str]:
    if tool is None:
        if name in HOST_TOOLS:
            return [name, "", "agent", "The host's own tools of this kind"]
        return [printable(name), "", "unreviewed", ""]
    return [printable(name), tool.catalog, tool.access or "unreviewed", printable(tool.summary)]


def _row(row: Row, graph: Graph, texts: _Texts, columns: Mapping[str, int]) -> _Json:
    peers = row.peers
    tokens = peers.runtime.tokens(peers.surface, graph.toolbox)
    return {
        "role": peers.role.name,
        "runtime": peers.runtime.name,
        "direct": len(peers.surface.capped),
        "cap": None if peers.is_uncapped else peers.role.cap,
        "tokens": tokens.estimated,
        "allDirect": tokens.all_direct,
        "cells": texts.cells(row.cells, columns),
        "pending": texts.cells(row.pending, columns),
    }


def _fault(fault: Fault) -> _Json:
    if not fault.tools:
        return {"agents": [], "tools": []}
    return {"agents": fault.agents, "tools": list(map(printable, fault.tools))}
