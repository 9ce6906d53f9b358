"""`init` and `apply`, as text or JSON."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..model.words import listing, printable, quote
from ..operations.adopting.init import Init
from ..operations.deploying.outcome import Applied, Deployment
from .as_json import Json, finding_json
from .diff import change_lines
from .findings import findings_text, notes_text


def init_text(result: Init) -> str:
    lines = [f"wrote {file}" for file in result.files]
    if result.adopted:
        lines.append(f"adopted {listing(result.adopted, 25)}")
        exceptions = ", except:" if result.departures else ""
        lines.append(f"compiling it keeps everyone's reachable tools{exceptions}")
    grouped = defaultdict(list)
    for each in result.departures:
        grouped[each.agent, each.gained, each.reason].append(each.tool)
    for (agent, gained, reason), tools in grouped.items():
        verb = "gains" if gained else "loses"
        lines += [f"  {quote(agent)} {verb} {listing(tools, len(tools))}", f"    {reason}"]
    last_lines = [f"next: {result.next_step}"]
    if result.tighten:
        last_lines += ["look at this first:", *(f"  - {line}" for line in result.tighten)]
    first, last = (_text(map(printable, each)) for each in (lines, last_lines))
    return first + notes_text(result.notes) + last


def _text(lines: Iterable[str]) -> str:
    return "".join(line + "\n" for line in lines)


def applied_text(result: Applied, with_surfaces: bool) -> str:
    text = findings_text(result.findings)
    for agent in result.agents:
        text += _text(_deployment_lines(agent, result.dry_run, with_surfaces))
    notes = [*result.notes, *result.advice]
    if result.dry_run:
        notes.append("this was a dry run: nothing was written")
    return text + "\n" + notes_text(notes) + _text(_restart_lines(result))


def _deployment_lines(agent: Deployment, dry_run: bool, with_surface: bool) -> Iterator[str]:
    state = "up to date"
    if agent.files or agent.restart:
        state = "would change" if dry_run else "changed"
    yield f"{quote(agent.agent)}: {state}"
    for file in agent.files:
        yield f"  file {printable(file)}"
    if agent.change and not agent.change.empty and (dry_run or with_surface):
        yield from change_lines(agent.change)
    if with_surface and (surface := agent.surface):
        yield f"  mode {surface.mode}, with {len(surface.capped)} direct server tools"
        for exposure in ("direct", "activatable"):
            names = ", ".join(sorted(surface.names(exposure))) or "none"
            yield printable(f"  {exposure}: {names}")


def _restart_lines(result: Applied) -> Iterator[str]:
    must = "would have to" if result.dry_run else "must"
    restarting = [agent for agent in result.agents if agent.restart]
    yield f"{must} restart:" if restarting else f"nobody {must} restart"
    for agent in restarting:
        yield printable(f"  {agent.agent}: {agent.restart}")


def applied_json(result: Applied) -> Json:
    agents = [
        {
            "name": agent.agent,
            "files": agent.files,
            "restart": agent.restart,
            "changes": [tool._asdict() for tool in agent.change.tools] if agent.change else [],
            "mode": agent.surface and agent.surface.reported_mode,
            "direct": agent.surface and sorted(agent.surface.direct),
        }
        for agent in result.agents
    ]
    findings = [finding_json(finding) for finding in result.findings]
    return {
        "ok": True,
        "dry_run": result.dry_run,
        "agents": agents,
        "findings": findings,
        "notes": result.notes,
        "advice": result.advice,
    }
