"""Findings for a terminal. The styles are ANSI codes, which click strips from anything else."""

from collections.abc import Iterable, Iterator, Sequence

from click import style

from ..model.findings import Finding, Location
from ..model.words import count, printable, quote
from .faults import Fault, faults

MOST_SHOWN = 100
_WIDEST = 140
_LONGEST_PATH = 12
_MOST_NAMES = 25
_COLOURS = {"error": "red", "warning": "yellow"}


def findings_text(findings: Sequence[Finding]) -> str:
    found = faults(findings)
    blocks = ["\n".join(_block(fault)) for fault in found[:MOST_SHOWN]]
    if len(found) > MOST_SHOWN:
        blocks.append(f"... and {len(found) - MOST_SHOWN:,} more; `--format json` has them all")
    return "".join(block + "\n\n" for block in blocks)


def notes_text(notes: Iterable[str]) -> str:
    return "".join(f"note: {printable(note)}\n" for note in notes)


def tally(findings: Sequence[Finding]) -> str:
    """Counts what is shown: a fault that many agents share is one."""
    found = faults(findings)
    errors = sum(fault.first.severity == "error" for fault in found)
    warnings = len(found) - errors
    parts = []
    if errors:
        parts.append(count(errors, "error"))
    if warnings:
        parts.append(count(warnings, "warning"))
    return ", ".join(parts)


def path_text(path: Sequence[str]) -> str:
    if len(path) > _LONGEST_PATH:
        path = [*path[:5], "...", *path[-5:]]
    return printable(" -> ".join(path))


def _block(fault: Fault) -> Iterator[str]:
    first = fault.first
    colour = _COLOURS[first.severity]
    heading = style(f"{first.severity}[{first.rule}]", fg=colour, bold=True)
    yield heading + style(f": {printable(first.message)}", bold=True)
    if first.at:
        yield from _excerpt(first.at, "^", colour)
    for label, at in first.related:
        yield from _excerpt(at, "-", "blue", label)
    if first.path:
        yield f"  path: {path_text(first.path)}"
    for line in also_lines(fault):
        yield f"  {line}"
    for note in first.notes:
        yield f"  note: {printable(note)}"
    if first.help:
        yield f"  {style('help', bold=True)}: {printable(first.help)}"


def also_lines(fault: Fault) -> list[str]:
    """Names the tools and the agents that a fault has beside those in its message."""
    other_tools = [tool for tool in fault.tools if tool != fault.first.tool]
    other_agents = [agent for agent in fault.agents if agent != fault.first.agent]
    return [f"also: {_names(others)}" for others in (other_tools, other_agents) if others]


def _names(names: Sequence[str]) -> str:
    text = ", ".join(map(quote, names[:_MOST_NAMES]))
    if len(names) > _MOST_NAMES:
        text += f" and {len(names) - _MOST_NAMES:,} more; `--format json` has them all"
    return text


def _excerpt(at: Location, mark: str, colour: str, label: str = "") -> Iterator[str]:
    place = printable(str(at))
    if at.column:
        place += f":{at.column}"
    if at.source is None or at.column is None:
        if label:
            place += f" ({label})"
        yield f"  --> {place}"
        return

    # A minified file is one long line: show the part around the fault.
    cut = 0
    if len(at.source) > _WIDEST:
        cut = max(0, at.column - 1 - _WIDEST // 2)
    source = at.source[cut : cut + _WIDEST].replace("\t", " ")
    start = at.column - 1 - cut
    indent = " " * len(printable(source[:start]))
    width = len(printable(source[start : start + at.width]))
    underline = style(mark * max(width, 1), fg=colour)
    gutter = " " * len(str(at.line))
    yield f"{gutter} --> {place}"
    yield f"{gutter}  |"
    yield f" {at.line} | {printable(source)}".rstrip()
    yield f"{gutter}  | {indent}{underline} {label}".rstrip()
