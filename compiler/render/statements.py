"""An agent's statements on files, the web and commands, for `explain`."""

from itertools import groupby

from ..model.words import printable, quote
from ..operations.reviewing.statements import Stated, statements, writable_in_sandboxes
from ..proof.boundaries.statements import ONLY_HERE
from ..proof.graph import Graph
from ..proof.subjects import Peers
from .as_json import Json, place
from .table import table

_MEANINGS = {
    "sealed": "sealed: the host's sandbox holds it against any program",
    "checked": "checked: each call is judged by what it shows, so a program can get round it",
}
_PLACES = {"./": "the agent's whole folder"}
_LONGEST_ROW = 6


def statements_text(peers: Peers, graph: Graph) -> str:
    """A table with a column for each host. Neighbours that read alike share a row."""
    stated = list(statements(peers, graph))
    if not stated:
        return ""
    hosts = list(dict.fromkeys(host for each in stated for host in each.held))

    def cells(each: Stated) -> tuple[str, ...]:
        return *(each.held.get(host, "-") for host in hosts), str(each.at or "")

    rows = []
    for (key, rest), alike in groupby(stated, lambda each: (each.boundary.key, cells(each))):
        patterns = [pattern for each in alike for pattern in each.boundary.patterns]
        most = _LONGEST_ROW if key not in ONLY_HERE else len(patterns) or 1
        for start in range(0, len(patterns) or 1, most):
            rows.append([f"{key}: {', '.join(patterns[start : start + most]) or '[]'}", *rest])
    lines = [text for how, text in _MEANINGS.items() if any(how in row[1:] for row in rows)]
    for host, places in writable_in_sandboxes(peers, graph).items():
        names = ["a temporary folder", *(_PLACES.get(each) or quote(each) for each in places)]
        lines.append(f"on {host}, programs can also write {', '.join(names)}")
    guard = (peers.parent or peers).surface.guard
    for each in guard.hosts if guard else ():
        lines += [f"not held: {printable(gap)}" for gap in each.lets_through]
    head = ["statement", *(host or "gateway" for host in hosts), "where"]
    return table(head, rows) + "\n" + "".join(f"{line}\n" for line in lines)


def statements_json(peers: Peers, graph: Graph) -> Json:
    stated = list(statements(peers, graph))
    return {
        "held": [
            {"statement": each.words, "host": host, "how": how}
            for each in stated
            for host, how in each.held.items()
        ],
        "statements": [{"statement": each.words, **place(each.at)} for each in stated],
        "also_writable": writable_in_sandboxes(peers, graph),
    }
