"""What an agent may run, read, write and fetch, in plain words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...model.boundaries import BoundaryKey
from ...model.catalog import Tool
from ...model.findings import Location
from ...model.host_tools import BASH, READ, SHELL, WEB, WRITE
from ...model.limits import PERSON_AGREES
from ...model.roles import BoundaryStatement
from ...model.words import listing
from ...policy.keys.trusted import TRUSTED
from ...proof.boundaries.held import Held, also_writable, held_for
from ...proof.boundaries.statements import ONLY_HERE
from ...proof.graph import Graph
from ...proof.subjects import Peers
from .conditions import Condition, conditions_on

# Each topic's kind of tool, and how it words the statements under each key.
_TOPICS: dict[str, tuple[str, dict[BoundaryKey, str]]] = {
    "Runs": (
        SHELL,
        {
            "commands.allow": "With nobody asked: {}",
            "commands.trusted": "With nobody asked, and trusted to go round what is only checked: {}",
            "commands.ask": "Only if a person agrees: {}",
            "commands.deny": "Never {}",
        },
    ),
    "Reads": (READ, {"files.read": "Only {}", "files.hidden": "Never {}"}),
    "Writes": (
        WRITE,
        {"files.write": "Only {}", "files.read_only": "Never {}", "files.hidden": "Never {}"},
    ),
    "Fetches": (WEB, {"web": "Only from {}"}),
}
_GRANTS = ("commands.allow", "commands.trusted")


class Line(NamedTuple):
    """`held` says how firmly, such as "sealed on codex"."""

    words: str
    held: str = ""
    at: Location | None = None


def abilities_of(peers: Peers, graph: Graph) -> dict[str, list[Line]]:
    """The lines under each topic, leaving out a topic that has none."""
    held = list(held_for(peers, graph))
    topics = {}
    for topic, (kind, wordings) in _TOPICS.items():
        means = _means(kind, peers, graph)
        if not means:
            topics[topic] = [Line("Nothing: it has no tool for this.")]
            continue
        statements = [each for each in peers.role.boundary_statements if each.key in wordings]
        topics[topic] = [Line(f"With {means}.")]
        for key, wording in wordings.items():
            for statement in statements:
                if statement.key == key:
                    topics[topic] += _statement_lines(statement, wording, held)
        topics[topic] += _the_rest(kind, peers)
    conditions = _tools_by_condition(peers)
    topics["Needs a person"] = [
        Line(f"Each call of {listing(tools)}", at=each.at)
        for each, tools in conditions.items()
        if each.words == PERSON_AGREES
    ]
    topics["Limits"] = [
        Line(f"{listing(tools)}: only if {each.words}", at=each.at)
        for each, tools in conditions.items()
        if each.words != PERSON_AGREES
    ]
    topics["Trusted"] = list(_trusted(peers, graph))
    return {topic: lines for topic, lines in topics.items() if lines}


def _means(kind: str, peers: Peers, graph: Graph) -> str:
    """The tools that do a kind's work, in words. A shell does that of every kind."""
    toolbox, reach = graph.toolbox, graph.reach(peers)
    tools = set(reach & toolbox.covers[kind])
    tools.update(
        name for name in reach & toolbox.tools.keys() if _works_as(kind, toolbox.tools[name])
    )
    means = [listing(toolbox.in_few_names(tools))] if tools else []
    if kind != SHELL and not reach.isdisjoint([SHELL, BASH]):
        means.append("the commands that it runs")
    return ", and ".join(means)


def _works_as(kind: str, tool: Tool) -> bool:
    if kind == WEB:
        return bool(tool.urls)
    only_reads = tool.effects == {"read"}
    return bool(tool.paths or tool.roots) and kind == (READ if only_reads else WRITE)


def _statement_lines(
    statement: BoundaryStatement, wording: str, held: list[Held]
) -> Iterator[Line]:
    """One line for the patterns that are held alike."""
    patterns = tuple(sorted({word.text for word in statement.patterns}))
    if statement.key in _GRANTS:
        yield Line(wording.format(listing(patterns)), at=statement.at)
        return
    parts = [patterns] if statement.key in ONLY_HERE else [(each,) for each in patterns]
    patterns_of = defaultdict(list)
    for part in parts:
        how = _how_held(each for each in held if each.boundary == (statement.key, part))
        patterns_of[how] += part
    for how, alike in patterns_of.items():
        words = wording.format(listing(alike)) if alike else "Nothing"
        yield Line(words, held=how, at=statement.at)


def _how_held(held: Iterable[Held]) -> str:
    places = [f"{each.how} on {each.host or 'the gateway'}" for each in held]
    return ", ".join(places) or "not held by its files"


def _the_rest(kind: str, peers: Peers) -> Iterator[Line]:
    """What goes for commands that no list names, and for the folders that a sandbox adds."""
    if kind == SHELL:
        for key, patterns in peers.role.boundaries:
            if key == "commands.otherwise":
                fate = "is refused" if "deny" in patterns else "needs a person"
                yield Line(f"Commands that only read run with nobody asked. Any other {fate}.")
    if kind == WRITE and peers.surface.guard:
        for host in peers.surface.guard.hosts:
            if places := also_writable(peers, host):
                yield Line(f"On {host.host}, programs may also write {listing(places)}")


def _tools_by_condition(peers: Peers) -> dict[Condition, list[str]]:
    tools = defaultdict(list)
    for tool in sorted(peers.surface.callable_tools):
        for condition in conditions_on(tool, peers):
            tools[condition].append(tool)
    return tools


def _trusted(peers: Peers, graph: Graph) -> Iterator[Line]:
    tools_at = defaultdict(list)
    for tool, statement in TRUSTED.of(peers.role).items():
        tools_at[statement.at].append(tool)
    for at, tools in tools_at.items():
        names = listing(graph.toolbox.in_few_names(tools))
        yield Line(f"{names} may go round its safeguards", at=at)
