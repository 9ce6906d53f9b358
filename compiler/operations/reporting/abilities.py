"""What an agent may run, read, write and fetch, in plain words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...model.boundaries import BoundaryKey, patterns_under
from ...model.catalog import Tool
from ...model.findings import Location
from ...model.host_tools import BASH, READ, SHELL, WEB, WRITE
from ...model.limits import PERSON_AGREES
from ...model.words import listing
from ...policy.keys.trusted import TRUSTED
from ...proof.graph import Graph
from ...proof.subjects import Peers
from ..reviewing.statements import Stated, statements, writable_in_sandboxes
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
_NONE = {SHELL: "No command", READ: "No file", WRITE: "No file", WEB: "No URL"}
_GRANTS = ("commands.allow", "commands.trusted")


class Line(NamedTuple):
    """`held` says how firmly, such as "sealed on codex"."""

    words: str
    held: str = ""
    at: Location | None = None


def abilities_of(peers: Peers, graph: Graph) -> dict[str, list[Line]]:
    """The lines under each topic, leaving out a topic that has none."""
    stated = list(statements(peers, graph))
    topics = {}
    for topic, (kind, wordings) in _TOPICS.items():
        means = _means(kind, peers, graph)
        topics[topic] = [Line(f"With {means}.")] if means else []
        if peers.surface.has_unknown_host:
            topics[topic].append(Line("With no `host`, its host's own tools are not known."))
        if not means:
            topics[topic] = topics[topic] or [Line(f"{_NONE[kind]}: it has no tool for this.")]
            continue
        for key, wording in wordings.items():
            under_key = [each for each in stated if each.boundary.key == key]
            topics[topic] += _statement_lines(under_key, wording)
        topics[topic] += _the_rest(kind, stated, peers, graph)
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
    """The tools that do a kind's work, in words."""
    toolbox, reach = graph.toolbox, graph.reach(peers)
    tools = set(reach & toolbox.covers[kind])
    tools.update(
        name for name in reach & toolbox.tools.keys() if _works_as(kind, toolbox.tools[name])
    )
    means = [listing(toolbox.in_few_names(tools))] if tools else []
    if kind in graph.shell_work(peers) and not reach.isdisjoint([SHELL, BASH]):
        means.append("the commands that it runs")
    return ", and ".join(means)


def _works_as(kind: str, tool: Tool) -> bool:
    if kind == WEB:
        return bool(tool.urls)
    only_reads = tool.effects == {"read"}
    return bool(tool.paths or tool.roots) and kind == (READ if only_reads else WRITE)


def _statement_lines(stated: Iterable[Stated], wording: str) -> Iterator[Line]:
    """One line for the patterns that stand together in the policy and are held alike."""
    alike = defaultdict(list)
    for each in stated:
        line = (each.at.file, each.at.line) if each.at else None
        alike[line, _how_held(each)].append(each)
    for (_, how), some in alike.items():
        patterns = [pattern for each in some for pattern in each.boundary.patterns]
        yield Line(wording.format(listing(patterns)) if patterns else "Nothing", how, some[0].at)


def _how_held(stated: Stated) -> str:
    if stated.boundary.key in _GRANTS:
        return ""
    places = [f"{how} on {host or 'the gateway'}" for host, how in stated.held.items()]
    return ", ".join(places) or "not held by its files"


def _the_rest(kind: str, stated: list[Stated], peers: Peers, graph: Graph) -> Iterator[Line]:
    """What goes for commands that no list names, and for the folders that a sandbox adds."""
    otherwise = patterns_under("commands.otherwise", (each.boundary for each in stated))
    if kind == SHELL and otherwise:
        fate = "is refused" if "deny" in otherwise else "needs a person"
        yield Line(f"Commands that only read run with nobody asked. Any other {fate}.")
    if kind == WRITE and any(each.boundary.key == "files.write" for each in stated):
        for host, places in writable_in_sandboxes(peers, graph).items():
            if "./" in places:
                yield Line(f"On {host}, a program may also write the agent's whole folder")
            if places := [each for each in places if each != "./"]:
                yield Line(f"On {host}, a program may also write {listing(places)}")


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
