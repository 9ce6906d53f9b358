"""`amac usage`."""

import glob
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from ...artifacts.private import gateway_log
from ...deploy.layout import Layout
from ...hosts.registry import RUNTIMES, sessions_of
from ...model import ids
from ...model.findings import BadInput, CannotRun, Finding, Location, has_errors
from ...model.roles import Agent
from ...model.surface import Names, Surface
from ...model.words import count, listing, quote
from ...sessions.activity import Activation, Activity
from ...sessions.findings import outside_surface
from ...sessions.guard_log import GuardCounts
from ...sessions.lines import microseconds, moment
from ...sessions.manifest import matching_files
from ..bodies import layout_of, open_ledger
from ..compiling.build import Build
from ..project import AnyPath, Project, open_project
from .guard_usage import GuardUsage, guard_usage

# The agents that used a tool, by that tool and the line that would be changed to remove it.
_Users = Mapping[tuple[str, Hashable], list[str]]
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
    refused: Mapping[str, int] = {}
    guard: GuardUsage | None = None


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
    """`sessions` are `AGENT=GLOB`. Other agents' files are looked for where their runtime puts them."""
    project = open_project(team, policy, out)
    layout = layout_of(project, base)
    starts, notes = _starts(since, project, layout)
    findings: list[Finding] = []
    patterns = _given_patterns(sessions, project, findings)
    activities, guarded = {}, {}
    for name, agent in project.agents.items():
        if name not in starts:
            continue
        activity = _read(agent, patterns[name], layout, starts[name])
        guarded[name] = _read_guard(agent, patterns[name], layout, starts[name])
        if activity.files or guarded[name].calls:
            activities[name] = activity
    if not activities:
        message = "no session file or log was found"
        options = "`--base DIR` or " if project.team else ""
        help = f"say where they are with {options}`--sessions AGENT=GLOB`"
        raise BadInput(*findings, Finding(rule=ids.NO_SESSIONS, message=message, help=help))

    build = Build(project)
    surfaces = {name: build.checked_in_surface(name) for name in activities}
    used = {name: surfaces[name].tools_named(each.called) for name, each in activities.items()}
    users = _users_of_grants(used, project.agents)
    agents = []
    for name, activity in activities.items():
        agent, surface = project.agents[name], surfaces[name]
        findings += _findings(agent, surface, activity)
        unused = []
        if activity.sessions or activity.called:
            unused = list(_unused(agent, surface, used[name], users))
        its_usage = AgentUsage(
            name=name,
            files=activity.files,
            calls=_calls(activity),
            unused=unused,
            activations=activity.activations,
            refused=dict(activity.refused.most_common()),
            guard=guard_usage(agent, guarded[name]) if guarded[name].calls else None,
        )
        agents.append(its_usage)
    notes += _notes(starts, activities)
    return Usage(agents=agents, findings=findings, notes=notes)


def _given_patterns(
    sessions: Sequence[str], project: Project, findings: list[Finding]
) -> dict[str, list[str]]:
    patterns = defaultdict(list)
    for given in sessions:
        name, _, pattern = given.partition("=")
        if not pattern:
            message = f"`--sessions` takes AGENT=GLOB, not {quote(given)}"
            raise CannotRun(message, "write `coder='logs/*.jsonl'`")
        patterns[project.agent(name).name].append(pattern)
        if not matching_files(pattern):
            message = f"no file matches {quote(pattern)}"
            findings.append(
                Finding(rule=ids.NO_SESSIONS, message=message, help="check it", agent=name)
            )
    return patterns


def _read(agent: Agent, patterns: list[str], layout: Layout, since: int) -> Activity:
    activity = Activity(agent=agent.name, since=since)
    sessions = sessions_of(agent)
    if sessions is None:
        return activity
    paths: set[str] = set()
    for pattern in patterns or sessions.patterns(agent, layout):
        paths.update(str(Path(path).resolve()) for path in matching_files(pattern))
    for path in sorted(paths):
        activity.files += 1
        sessions.read(path, activity)
    return activity


def _read_guard(agent: Agent, patterns: list[str], layout: Layout, since: int) -> GuardCounts:
    log = glob.escape(str(layout.artifacts.parent / gateway_log(agent.name)))
    counts = GuardCounts()
    files = (
        path for pattern in patterns or [log, f"{log}.[0-9]"] for path in matching_files(pattern)
    )
    for path in sorted({str(Path(file).resolve()) for file in files}):
        counts.read(path, agent.name, since)
    return counts


def _findings(agent: Agent, surface: Surface, activity: Activity) -> list[Finding]:
    findings = list(outside_surface(surface, activity))
    if sessions := sessions_of(agent):
        findings += sessions.findings(surface, activity)
    return [finding.about(agent.name) for finding in findings]


def _calls(activity: Activity) -> list[Calls]:
    """The most used come first."""
    calls = []
    for tool in activity.called:
        direct, nested = activity.direct[tool], activity.nested[tool]
        calls.append(Calls(tool=tool, direct=direct, nested=nested, failed=activity.failed[tool]))
    return sorted(calls, key=lambda each: (-each.direct - each.nested, each.tool))


def _starts(
    since: str | None, project: Project, layout: Layout
) -> tuple[dict[str, int], list[str]]:
    """The time from which each agent is counted, and a note about those that are not."""
    if since != "apply":
        return dict.fromkeys(project.agents, _start(since)), []
    with open_ledger(layout, writing=False) as ledger:
        changed = ledger.changed_at()
    starts = {name: changed[name] * 1000 for name in project.agents if name in changed}
    if not starts:
        raise CannotRun("no `apply` is recorded here", "is this the base that it was run on?")
    if never := project.agents.keys() - starts.keys():
        return starts, [f"left out, since nothing was applied to them: {listing(never)}"]
    return starts, []


def _start(since: str | None) -> int:
    if since is None:
        return -(1 << 62)
    if span := re.fullmatch(r"([0-9]{1,4})([mhdw])", since):
        return microseconds(datetime.now(UTC) - timedelta(**{_UNITS[span[2]]: int(span[1])}))
    if when := moment(since) or moment(f"{since}T00:00:00Z"):
        return when
    help = "give `apply`, a span such as `12h`, `7d` or `2w`, a date (UTC), or a time with a zone"
    raise CannotRun(f"`--since` cannot be {quote(since)}", help)


def _unused(agent: Agent, surface: Surface, used: Names, users: _Users) -> Iterator[Unused]:
    """The grants that an agent never used, but for tools that its runtime adds or needs."""
    role = agent.role
    not_removable = surface.added | RUNTIMES[agent.runtime].facts.own_tools
    for tool in sorted(role.grants.keys() - used - not_removable):
        grant = role.grants[tool]
        if grant.built_in and role.built_in:
            at, fix = agent.at, f"give it a role that extends `{role.name}` and denies it"
        elif grant.built_in:
            at, fix = role.at or agent.at, f"deny it in role {quote(role.name)}"
        elif grant.exact:
            at, fix = grant.at, f"remove it from role {quote(grant.role)}"
        else:
            at, fix = grant.at, f"narrow {quote(grant.selector)}, or deny it"
        used_by = users.get((tool, _line_to_change(agent, tool)), [])
        yield Unused(tool=tool, at=at, fix=fix, used_by=used_by)


def _users_of_grants(used: Mapping[str, Names], agents: Mapping[str, Agent]) -> _Users:
    users = defaultdict(list)
    for name, tools in used.items():
        for tool in tools & agents[name].role.grants.keys():
            users[tool, _line_to_change(agents[name], tool)].append(name)
    return users


def _line_to_change(agent: Agent, tool: str) -> Hashable:
    """The grant, if it is the user's. A built-in one is denied in the agent's role, or a new one."""
    grant = agent.role.grants[tool]
    if not grant.built_in:
        return grant.at
    return ("agent", agent.name) if agent.role.built_in else ("role", agent.role.name)


def _notes(agents: Mapping[str, int], activities: Mapping[str, Activity]) -> Iterator[str]:
    if silent := agents.keys() - activities.keys():
        yield f"no session was found for {listing(silent)}"
    if bad := sum(activity.bad_lines for activity in activities.values()):
        yield f"skipped {count(bad, 'line')} of broken JSON"
    if cut := sum(activity.incomplete for activity in activities.values()):
        yield f"the log has only part of the nested calls of {count(cut, 'script')}, so counts may be low"
