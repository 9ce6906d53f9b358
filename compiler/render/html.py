"""The report: one page with no outside resource.

All but the matrix is plain HTML, and so is the list of every agent's tools that is printed in its
place. Users' text is either escaped by the template or set as text by the script, and the page's
own content security policy would refuse any script but ours.
"""

import hashlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import jinja2

from ..model import ids
from ..model.host_tools import HOST_TOOLS
from ..model.ids import DESCRIPTIONS
from ..model.words import count, natural, printable
from ..operations.reporting.report import Report
from ..operations.reporting.rows import Cell
from ..operations.reporting.safeguards import Safeguard
from ..proof.rules import RULES
from .faults import Fault, faults
from .findings import tally
from .html_data import matrix_data, source_parts
from .html_terms import KINDS, terms_in
from .result import accepted_lines

_PARTS = Path(__file__).with_name("page")
# Each uses only those before it.
_SCRIPTS = ("data", "search", "view", "elements", "sizes", "matrix", "detail", "main")


class _Wording(NamedTuple):
    heading: str
    holds: str = "holds"
    fails: str = "does not hold"


_SAFEGUARDS = {
    "rule": _Wording("Rules"),
    "test": _Wording("Tests", holds="passes", fails="fails"),
    "exception": _Wording("Exceptions", holds="in force", fails="not in force"),
    "trusted": _Wording("Trusted tools", holds="accepted"),
}


class _Check(NamedTuple):
    name: str
    title: str
    holds: bool


def page(report: Report) -> str:
    style = _part("report.css")
    script = "\n".join(['"use strict";', *(_part(f"{name}.js") for name in _SCRIPTS)])
    found = faults(report.result.findings)
    checks = _checks(report)
    accepted = list(accepted_lines(report.proof))
    assumptions = [*report.assumptions, *report.result.notes]
    sentences = [*assumptions, *(check.title for check in checks)]
    for row in report.rows:
        sentences += ["tokens"] if row.peers.surface.served else []
        sentences += {cell.reason for cell in row.cells.values()}
        sentences += {line.held for lines in row.abilities.values() for line in lines}
    return _template().render(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        ok=report.result.ok,
        agents=count(len(report.proof.subjects), "agent"),
        tally=tally(report.result.findings),
        origin=report.origin,
        faults=found,
        safeguards=_by_kind(report.safeguards),
        checks=checks,
        accepted=accepted,
        assumptions=assumptions,
        kinds=KINDS,
        terms=terms_in(sentences),
        rows=report.rows,
        tools=report.proof.graph.toolbox.tools,
        host_kinds=HOST_TOOLS,
        data=matrix_data(report, found),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_part),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        printable=printable, source_parts=source_parts, address=_address, by_exposure=_by_exposure
    )
    return environment.get_template("report.html")


def _part(name: str) -> str:
    return (_PARTS / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _checks(report: Report) -> list[_Check]:
    """The rules that bind some agent, in the words of the agents' runtimes if those agree."""
    titles = {str(rule): DESCRIPTIONS[rule].title for rule in (*RULES, ids.LIMIT_BYPASS)}
    first, *others = [row.peers.runtime.rule_titles for row in report.rows] or [{}]
    if all(other == first for other in others):
        titles.update(first)
    broken = {finding.rule for finding in report.result.findings}
    if any(finding.policy_rule for finding in report.result.findings):
        broken.add(ids.POLICY_RULE)
    surfaces = [row.peers.surface for row in report.rows]
    if not any(surface.capped for surface in surfaces) and ids.CAP not in broken:
        del titles[ids.CAP]
    if not any(surface.served for surface in surfaces) and ids.AMA_INACTIVE not in broken:
        del titles[ids.AMA_INACTIVE]
    return [_Check(name, title, holds=name not in broken) for name, title in titles.items()]


def _by_kind(safeguards: Iterable[Safeguard]) -> dict[_Wording, list[Safeguard]]:
    grouped: dict[_Wording, list[Safeguard]] = {wording: [] for wording in _SAFEGUARDS.values()}
    for safeguard in safeguards:
        wording = _SAFEGUARDS.get(safeguard.kind) or _Wording(safeguard.kind)
        grouped.setdefault(wording, []).append(safeguard)
    return {wording: found for wording, found in grouped.items() if found}


def _address(fault: Fault) -> str:
    """The view of the matrix in which a fault's cell is selected."""
    agent, tool = printable(fault.first.agent or ""), printable(fault.first.tool or "")
    return "#" + urlencode({"agent": agent, "tool": tool})


def _by_exposure(cells: Mapping[str, Cell]) -> dict[str, Sequence[str]]:
    """The tools of each kind of cell, in the legend's order."""
    tools = defaultdict(list)
    for tool in sorted(cells, key=natural):
        tools[cells[tool].kind].append(tool)
    return {kind: tools[kind] for kind in KINDS if kind in tools}
