"""`amac usage`."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from ..deploy.layout import Layout, layout_of
from ..load.built_in import fixed
from ..model.findings import BadInput, CannotRun, Finding, Location, has_errors
from ..model.roles import Agent
from ..model.surface import Surface
from ..model.words import count, listing, quote
from ..sessions.activity import Activation, Activity
from ..sessions.lines import microseconds, moment
from ..sessions.manifest import matching_files
from ..sessions.reality import reality_findings
from ..store.private import gateway_log
from .build import Build
from .project import AnyPath, open_project

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class Calls(NamedTuple):
    tool: str
    direct: int
    nested: int
    failed: int


class Unused(NamedTuple):
    """`at` is the line to change. `used_by` are other agents that got the tool from that same line, and did use it."""

    tool: str
    at: Location
    fix: str
    used_by: list[str]


class AgentUsage(NamedTuple):
    name: str
    files: int
    calls: list[Calls]
    unused: list[Unused]
    activations: list[Activation]


class Usage(NamedTuple):
    agents: list[AgentUsage]
    findings: list[Finding]
    notes: list[str]

    @property
    def ok(self) -> bool:
        return not has_errors(self.findings)


def usage(
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    base: AnyPath | None = None,
    since: str | None = None,
    sessions: Sequence[str] = (),
) -> Usage:
    """`sessions` are `AGENT=GLOB`; other agents' files are looked for where Pi and the gateway put them."""
    start = _start(since)
    project = open_project(team, policy, out)
    layout = layout_of(project.team, project.paths.root, base)
    patterns, findings = defaultdict(list), []
    for given in sessions:
        name, _, pattern = given.partition("=")
        if not pattern:
            raise CannotRun(f"`--sessions` takes AGENT=GLOB, not {quote(given)}", "write `author='logs/*.jsonl'`")
        patterns[project.agent(name).name].append(pattern)
        if not matching_files(pattern):
            findings.append(Finding("no-sessions", f"no file matches {quote(pattern)}", help="check it", agent=name))

    activities = {}
    for name, agent in project.agents.items():
        wanted = patterns.get(name) or _usual_places(agent, layout, project.paths.out)
        paths = {str(Path(path).resolve()) for pattern in wanted for path in matching_files(pattern)}
        if paths:
            activities[name] = Activity(name, start)
            for path in sorted(paths):
                activities[name].read(path)
    if not activities:
        help = "say where they are with `--base DIR` or `--sessions AGENT=GLOB`"
        raise BadInput(*findings, Finding("no-sessions", "no session file or gateway log was found", help=help))

    build = Build(project)
    surfaces = {name: build.checked_in_surface(name) for name in activities}
    used = {name: surfaces[name].named(activity.called) for name, activity in activities.items()}
    agents = []
    for name, activity in activities.items():
        agent, surface = project.agents[name], surfaces[name]
        findings += reality_findings(agent, surface, activity)
        calls = [
            Calls(tool, activity.direct[tool], activity.nested[tool], activity.failed[tool]) for tool in activity.called
        ]
        calls.sort(key=lambda each: (-each.direct - each.nested, each.tool))
        active = activity.sessions or activity.called
        unused = list(_unused(agent, surface, used, project.agents)) if active else []
        agents.append(AgentUsage(name, activity.files, calls, unused, activity.activations))
    return Usage(agents, findings, list(_notes(project.agents, activities)))


def _start(since: str | None) -> int:
    if since is None:
        return -(1 << 62)
    if span := re.fullmatch(r"([0-9]{1,4})([mhdw])", since):
        return microseconds(datetime.now(UTC) - timedelta(**{_UNITS[span[2]]: int(span[1])}))
    if when := moment(since) or moment(f"{since}T00:00:00Z"):
        return when
    help = "give a span such as `12h`, `7d` or `2w`, a date (UTC), or a time with a zone"
    raise CannotRun(f"`--since` cannot be {quote(since)}", help)


def _usual_places(agent: Agent, layout: Layout, out: Path) -> list[str]:
    if agent.runtime == "mcp":
        return [glob.escape(str(out.parent / gateway_log(agent.name)))]
    body = layout.body(agent)
    if body is None:
        return []
    folders = [body / "sessions"]
    # Pi names the folder after the working folder as it saw it, which `--base` does not change.
    own = layout._replace(base=Path(layout.team.settings["base"])) if layout.team else layout
    for cwd in {body, own.body(agent)}:
        folders.append(
            layout.agent_dir(body) / "sessions" / f"--{re.sub(r'[/:]', '-', Path(str(cwd)).as_posix().lstrip('/'))}--"
        )
    return [glob.escape(str(folder)) + "/*.jsonl" for folder in folders]


def _unused(
    agent: Agent, surface: Surface, used: Mapping[str, frozenset[str]], agents: Mapping[str, Agent]
) -> Iterator[Unused]:
    """No line can remove what the launcher adds, and AMA needs codemode, so those are left out."""
    role = agent.role
    fixed_tools = surface.added | {fixed("pi")["codemode"], fixed("adapter")["activator"]}
    for tool in sorted(role.grants.keys() - used[agent.name] - fixed_tools):
        grant = role.grants[tool]
        if grant.built_in and role.built_in:
            at, fix = agent.at, f"give it a role that extends `{role.name}` and denies it"
        elif grant.built_in:
            at, fix = role.at or agent.at, f"deny it in role {quote(role.name)}"
        elif grant.exact:
            at, fix = grant.at, f"remove it from role {quote(grant.role)}"
        else:
            at, fix = grant.at, f"narrow {quote(grant.selector)}, or deny it"
        sharers = [
            name
            for name, tools in used.items()
            if tool in tools
            and agents[name].role.grants.get(tool) == grant
            and (not grant.built_in or (agents[name].role.name == role.name and not role.built_in))
        ]
        yield Unused(tool, at, fix, sharers)


def _notes(agents: Mapping[str, Agent], activities: Mapping[str, Activity]) -> Iterator[str]:
    if silent := agents.keys() - activities.keys():
        yield f"no session was found for {listing(silent)}"
    if bad := sum(activity.bad_lines for activity in activities.values()):
        yield f"skipped {count(bad, 'line')} of broken JSON"
    if cut := sum(activity.incomplete for activity in activities.values()):
        yield f"Pi recorded only part of the nested calls of {count(cut, 'script')}, so counts may be low"
