"""The result of `compile`, `check`, `validate` or `audit`, as text."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from click import style

from ..model.surface import USUAL_MODE
from ..model.words import count, listing, quote
from ..operations.result import Result
from ..proof.accepted import excuses_in_use, let_through, trusted_commands, trusts
from ..proof.prove import Proof
from ..proof.subjects import Peers
from .findings import findings_text, notes_text, tally
from .table import table

# A longer table has one row for all the agents that would read alike.
_MOST_ROWS = 50
_COLUMNS = ("agent", "role", "direct/cap", "on demand", "state")


def result_text(result: Result, with_table: bool = True, with_assumptions: bool = True) -> str:
    text = findings_text(result.findings)
    if result.proof and with_table:
        text += agents_table(result, result.proof) + "\n"
    return text + notes_text([*result.notes, *result.advice]) + verdict(result, with_assumptions)


def verdict(result: Result, with_assumptions: bool = True) -> str:
    if not result.ok:
        return style(f"failed: {tally(result.findings)}", fg="red", bold=True) + "\n"
    warnings = f" ({tally(result.findings)})" if result.findings else ""
    if result.proof is None:
        return style("ok", fg="green", bold=True) + f"{warnings}\n"
    agents = count(len(result.only or result.proof.subjects), "agent")
    proved = style("proved", fg="green", bold=True)
    lines = [f"{proved}: every rule holds for {agents}{warnings}"]
    lines += accepted_lines(result.proof, result.only)
    if result.assumptions and with_assumptions:
        lines.append("assumptions and limits:")
        lines += [f"  - {line}" for line in result.assumptions]
    elif result.assumptions:
        lines.append("to read its assumptions and limits, run `amac compile --dry-run`")
    return "\n".join(lines) + "\n"


def accepted_lines(proof: Proof, only: Collection[str] = ()) -> Iterator[str]:
    """What is trusted, excused or let through by a host. Nothing is left out of a long list."""
    for agents, tools in trusts(proof.graph, only):
        yield f"trusted: {listing(tools, len(tools))} can go round the safeguards of {listing(agents, 4)}"
    for agents, commands in trusts(proof.graph, only, of=trusted_commands):
        named = listing(commands, len(commands))
        yield f"trusted: {named} can go round what is only checked for {listing(agents, 4)}"
    for agents, cases in trusts(proof.graph, only, of=let_through):
        yield from (f"not held for {listing(agents, 4)}: {case}" for case in sorted(cases))
    for excuse in excuses_in_use(proof, only):
        yield f"excused: {excuse.words}: {quote(excuse.why)}"


def _cells(peers: Peers) -> tuple[str, ...]:
    role = peers.role.name if peers.has_policy else "-"
    cap = "-" if peers.is_uncapped else peers.role.cap
    return role, f"{len(peers.surface.capped)}/{cap}", str(len(peers.surface.names("on_demand")))


def agents_table(result: Result, proof: Proof) -> str:
    """A column that would say nothing of any agent is left out."""
    graph = proof.graph
    cells = {peers: _cells(peers) for peers in graph.subjects}
    rows = []
    for name in result.only or graph.peers_of:
        peers = graph.peers_of[name]
        states = [result.states.get(name, "")]
        if peers.surface.mode and peers.surface.mode != USUAL_MODE:
            states.append(f"{peers.surface.mode} mode")
        rows.append((name, *cells[peers], ", ".join(filter(None, states))))
    if len(rows) > _MOST_ROWS:
        rows = _alike_joined(rows)
    head = list(_COLUMNS)
    surfaces = [peers.surface for peers in graph.subjects]
    if not any(surface.capped for surface in surfaces):
        head.remove("direct/cap")
    if not any(surface.on_demand for surface in surfaces):
        head.remove("on demand")
    if not any(row[-1] for row in rows):
        head.remove("state")
    shown = [[row[_COLUMNS.index(column)] for column in head] for row in rows]
    return table(head, shown, numeric=[column for column in head if column in _COLUMNS[2:4]])


def _alike_joined(rows: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    alike = defaultdict(list)
    for name, *rest in rows:
        alike[tuple(rest)].append(name)
    joined = []
    for cells, (first, *others) in alike.items():
        joined.append((f"{first} +{len(others)}" if others else first, *cells))
    return joined
