"""`diff`, as text, Markdown or JSON."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from ..comparison.surfaces import SurfaceChange, ToolChange
from ..model.findings import editable, has_errors
from ..model.weakening import Weakening
from ..model.words import count, listing, printable, quote
from ..operations.reviewing.diff import AgentDiff, Diff
from .as_json import Json, finding_json, place, tokens_json
from .explain import exposure_text
from .findings import notes_text, path_text, tally
from .markdown import code_span, sentence

_SIGNS = {"gained": "+", "lost": "-", "moved": "~"}
_MOST_NAMES = 25
# GitHub takes 65,536 characters.
_LONGEST_COMMENT = 60_000


def _how(change: ToolChange) -> str:
    exposures = [exposure_text(each) for each in (change.before, change.after) if each]
    how = " -> ".join(exposures)
    if change.privileged and change.kind == "gained":
        return f"{how}, PRIVILEGED"
    return how


def _notable_path(change: ToolChange) -> str:
    if change.kind == "gained" and (change.privileged or change.after == "indirect"):
        return path_text(change.path)
    return ""


def _remarks(change: SurfaceChange) -> Iterator[str]:
    yield from change.openings
    yield from change.notes
    before, after = change.tokens_before, change.tokens_after
    if after and (after.all_direct or (before and before.all_direct)):
        estimate = f"{after.estimated:,}"
        if before:
            estimate = f"{before.estimated:,} -> {estimate}"
        if after.by_version:
            estimate += f" on {next(iter(after.by_version))}"
        yield f"estimated schema tokens: {estimate} (every tool direct: {after.all_direct:,})"


def change_lines(change: SurfaceChange) -> Iterator[str]:
    for tool in change.tools:
        line = f"  {_SIGNS[tool.kind]} {tool.tool} ({_how(tool)})"
        if path := _notable_path(tool):
            line += f": {path}"
        yield printable(line)
    for remark in _remarks(change):
        yield f"  {printable(remark)}"


def _alike(agents: Sequence[AgentDiff]) -> list[list[AgentDiff]]:
    """Agents that gain and lose the same, whatever their roles. Most share one `change` value."""
    keys: dict[int, object] = {}
    groups = defaultdict(list)
    for agent in agents:
        change = agent.change
        if id(change) not in keys:
            tools = tuple(
                (each.tool, _how(each), each.kind, _way_in(each)) for each in change.tools
            )
            keys[id(change)] = (tools, tuple(change.openings), tuple(change.notes))
        groups[keys[id(change)], agent.status].append(agent)
    return list(groups.values())


def _way_in(change: ToolChange) -> tuple[str, ...]:
    """A path that is shown, but for the role at its start."""
    return change.path[1:] if _notable_path(change) else ()


def _shown_change(group: Sequence[AgentDiff]) -> SurfaceChange:
    """The change that a group shares, without token figures if those differ within it."""
    change = group[0].change
    figures = {(agent.change.tokens_before, agent.change.tokens_after) for agent in group}
    if len(figures) > 1:
        return change._replace(tokens_before=None, tokens_after=None)
    return change


def _names(agents: Sequence[AgentDiff]) -> str:
    if not agents:
        return "nobody"
    return listing([agent.name for agent in agents], _MOST_NAMES)


def _summary(result: Diff) -> dict[str, list[AgentDiff]]:
    return {
        "new access": [agent for agent in result.agents if agent.change.new_access],
        "needs a new process": [agent for agent in result.agents if agent.restart],
        "loses its prompt cache": [agent for agent in result.agents if agent.change.cache_lost],
    }


def _notes(result: Diff) -> list[str]:
    notes = list(result.notes)
    if has_errors(result.findings):
        notes.append(f"the proof fails, with {tally(result.findings)}; `amac check` shows them")
    return notes


def _since(result: Diff, code: Callable[[str], str]) -> str:
    word = "in" if ".." in result.revision else "since"
    return f"{word} {code(result.revision)}"


def _where(weakening: Weakening, code: Callable[[str], str] = str) -> str:
    at = editable(weakening.at)
    return f" ({code(str(at))})" if at else ""


def diff_text(result: Diff) -> str:
    lines = []
    if result.weakened:
        lines.append("weakened safeguards:")
        lines += [printable(f"  ! {each.message}{_where(each)}") for each in result.weakened]
        lines.append("")
    for group in _alike(result.agents):
        lines.append(f"{_names(group)}: {group[0].status}")
        lines += change_lines(_shown_change(group))
        lines.append("")
    if result.agents:
        for label, agents in _summary(result).items():
            lines.append(f"{label}: {_names(agents)}")
    elif result.weakened:
        lines.append(f"nobody has other tools {_since(result, quote)}, but less now stops them")
    else:
        lines.append(f"no surface has changed {_since(result, quote)}")
    return "\n".join(lines) + "\n" + notes_text(_notes(result))


def diff_markdown(result: Diff) -> str:
    """Writes a comment for a pull request, with the most urgent lines first, cut to fit."""
    lines = [f"## Tool access {_since(result, code_span)}", ""]
    if result.agents:
        for label, agents in _summary(result).items():
            lines.append(f"- **{label.capitalize()}:** {sentence(_names(agents))}")
    elif not result.weakened:
        lines.append("No surface has changed.")
    if result.weakened:
        lines.append(f"- **Weakened safeguards:** {len(result.weakened):,}")
    details = list(_markdown_details(result))
    ending = []
    for note in _notes(result):
        ending += ["", f"> {sentence(note)}"]
    room = _LONGEST_COMMENT - sum(len(line) + 1 for line in (*lines, *ending))
    for number, line in enumerate(details):
        room -= len(line) + 1
        if room < 0:
            left_out = count(len(details) - number, "more line")
            lines += ["", f"**{left_out} did not fit here.** `amac diff` prints them all."]
            break
        lines.append(line)
    return "\n".join([*lines, *ending]) + "\n"


def _markdown_details(result: Diff) -> Iterator[str]:
    if result.weakened:
        yield from ("", "### Weakened safeguards", "")
        for weakening in result.weakened:
            yield f"- {sentence(weakening.message)}{_where(weakening, code_span)}"
    for group in _alike(result.agents):
        change = _shown_change(group)
        yield from ("", f"### {sentence(_names(group))} ({group[0].status})", "")
        if change.tools:
            yield from _markdown_table(change.tools)
            yield ""
        for remark in _remarks(change):
            yield f"- {sentence(remark)}"


def _markdown_table(changes: Sequence[ToolChange]) -> Iterator[str]:
    yield "| Change | Tool | Exposure | Path |"
    yield "|---|---|---|---|"
    for change in changes:
        path = _notable_path(change)
        if path:
            path = code_span(path)
        yield f"| {change.kind} | {code_span(change.tool)} | {_how(change)} | {path} |"


def diff_json(result: Diff, ok: bool) -> Json:
    return {
        "ok": ok,
        "revision": result.revision,
        "new_access": result.new_access,
        "weakened": list(map(_weakening_json, result.weakened)),
        "agents": [_agent_json(agent) for agent in result.agents],
        "findings": [finding_json(finding) for finding in result.findings],
        "notes": result.notes,
    }


def _weakening_json(weakening: Weakening) -> Json:
    return {
        "kind": weakening.kind,
        "message": weakening.message,
        "agents": list(weakening.agents),
        **place(editable(weakening.at)),
    }


def _agent_json(agent: AgentDiff) -> Json:
    change = agent.change
    tools_by_kind: dict[str, list[str]] = {kind: [] for kind in _SIGNS}
    changes = []
    for tool in change.tools:
        tools_by_kind[tool.kind].append(tool.tool)
        changes.append(tool._asdict() | {"path": [agent.name, *tool.path]})
    return {
        "name": agent.name,
        "status": agent.status,
        **tools_by_kind,
        "changes": changes,
        "notes": [*change.openings, *change.notes],
        "new_access": change.new_access,
        "restart": agent.restart,
        "cache_lost": change.cache_lost,
        "tokens_before": tokens_json(change.tokens_before),
        "tokens": tokens_json(change.tokens_after),
    }
