"""`amac apply`, with `--dry-run` and `--traditional`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...artifacts.lock import content_digest
from ...artifacts.manifest import digests
from ...comparison.surfaces import SurfaceChange, compare, side_of
from ...deploy.changes import FileChange
from ...deploy.layout import Body
from ...deploy.ledger import Ledger
from ...formats.text import shown
from ...hosts.base import FallsBack, Live
from ...hosts.registry import RUNTIMES, fallback_of
from ...model import ids
from ...model.findings import BadInput, CannotRun, Finding, has_errors
from ...model.host_tools import HOST_TOOLS
from ...model.surface import Surface
from ...model.words import listing
from ...proof.graph import Graph
from ...proof.subjects import Subject
from ..bodies import bodies_of, layout_of, open_ledger
from ..compiling.build import Build
from ..compiling.check import check_build
from ..narrow import concerning
from ..project import AnyPath, Project, open_project
from .memory import old_memory_advice
from .plan import Plans, departed, installation, plan_deployment, plan_fallback, prepare_stores

_STOP_IT = "stop it, if it still runs: the policy gives it no body now"


class Deployment(NamedTuple):
    """`restart` says how, if the agent needs it. `change` and `surface` are None if not known."""

    agent: str
    files: list[str]
    restart: str | None
    change: SurfaceChange | None = None
    surface: Surface | None = None


class Applied(NamedTuple):
    agents: list[Deployment]
    findings: list[Finding]
    notes: list[str]
    dry_run: bool = False
    advice: Sequence[str] = ()


def apply(
    agents: Collection[str] = (),
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    base: AnyPath | None = None,
    dry_run: bool = False,
    force: bool = False,
    traditional: bool = False,
    take_over: bool = False,
) -> Applied:
    """Deploys the checked-in artifacts once they are proved.

    `traditional` removes the flags. `take_over` removes the raw entries that a gateway replaces.
    """
    project = open_project(team, policy, out, lenient=traditional)
    layout = layout_of(project, base)
    with open_ledger(layout, writing=not dry_run) as ledger:
        every_body = bodies_of(project, layout)
        bodies, notes = _chosen(project, every_body, agents, traditional)
        leaving = [] if agents or traditional else departed(ledger, bodies)
        if not bodies and not leaving:
            raise _nothing_to_apply(project.agents, traditional)
        # The way back must work when all else is broken, so it asks nothing of the artifacts.
        build = None if traditional else Build(project)
        findings = _proved(build, agents, notes) if build else []
        notes += undo_interrupted(ledger, dry_run)

        before = _read_live(bodies)
        versions: dict[str, str | None] = dict.fromkeys(leaving)
        if build:
            plans = plan_deployment(build, bodies, every_body, leaving, ledger, force, take_over)
            after = {name: build.checked_in_surface(name) for name in bodies}
            versions |= {name: content_digest(digests(build.checked_in(name))) for name in bodies}
            findings += _undeclared_helpers(before, after)
            findings += _ways_round(build, bodies, take_over)
            advice = _advice(build, bodies, plans, take_over)
        else:
            fallbacks = {name: back for name, body in bodies.items() if (back := fallback_of(body))}
            plans = plan_fallback(fallbacks, every_body, ledger, force)
            after = {name: back.surface for name, back in fallbacks.items()}
            advice = list(_fallback_advice(bodies, after))
        running = ledger.state().artifacts
        if build:
            renewed = [name for name in bodies if running.get(name) != versions[name]]
            advice += old_memory_advice(renewed, build, layout)
        if not dry_run:
            if build:
                prepare_stores(build, bodies, take_over)
            modes = {name: surface.mode for name, surface in after.items()}
            if backup := ledger.commit(plans, versions, modes):
                notes.append(
                    f"what was replaced is in {shown(backup)}; `amac apply --undo` restores it"
                )

    old = _graph(project, {name: live.surface for name, live in before.items()})
    new = _graph(project, after)
    deployments = []
    for name, body in bodies.items():
        changed = [change for change in plans[name] if change.changes]
        if name in before:
            is_outdated = before[name].surface.mode != after[name].mode
        elif body.agent.portable and name not in running:
            # In a fresh clone, its files came with its artifact.
            is_outdated = False
        else:
            # It reads its artifact where that lies, once.
            is_outdated = running.get(name) != versions.get(name)
        restart = None
        if is_outdated or _are_read_once(changed, body):
            restart = RUNTIMES[body.agent.runtime].restart_hint(body, deployed=not traditional)
        change = None
        if name in before or restart:
            change = compare(side_of(name, old), side_of(name, new))
        if change and name not in before:
            change = _without_host_tools(change)
        files = [shown(each.path) for each in changed]
        deployments.append(
            Deployment(agent=name, files=files, restart=restart, change=change, surface=after[name])
        )
    for name in leaving:
        if files := [shown(change.path) for change in plans[name] if change.changes]:
            deployments.append(Deployment(agent=name, files=files, restart=_STOP_IT))
    return Applied(
        agents=deployments, findings=findings, notes=notes, dry_run=dry_run, advice=advice
    )


def _without_host_tools(change: SurfaceChange) -> SurfaceChange:
    """With nothing to compare to, all is new. But an agent had its host's tools before any apply."""
    tools = [each for each in change.tools if set(each.path).isdisjoint(HOST_TOOLS)]
    return change._replace(tools=tools)


def _chosen(
    project: Project, every_body: Mapping[str, Body], names: Collection[str], traditional: bool
) -> tuple[dict[str, Body], list[str]]:
    """The bodies to change, and a note about the agents that have none."""
    bodies, left_out = {}, []
    for agent in map(project.agent, names or project.agents):
        body, runtime = every_body.get(agent.name), RUNTIMES[agent.runtime]
        if body and (isinstance(runtime, FallsBack) if traditional else runtime.config_files(body)):
            bodies[agent.name] = body
        else:
            left_out.append(agent.name)
    if not left_out:
        return bodies, []
    if names:
        raise _nothing_to_apply(left_out, traditional)
    return bodies, [f"left out, with {_lack(traditional)}: {listing(left_out)}"]


def _lack(traditional: bool) -> str:
    return "no adapter flag" if traditional else "no `body` or `host` in the policy"


def _nothing_to_apply(names: Iterable[str], traditional: bool) -> CannotRun:
    message = f"there is nothing to apply to {listing(names)}: {_lack(traditional)}"
    return CannotRun(message, "see `agents` in the policy")


def _proved(build: Build, names: Collection[str], notes: list[str]) -> list[Finding]:
    """Agents that are named are stopped only by findings that concern them."""
    findings = list(check_build(build).findings)
    if names:
        own = concerning(names, findings, build)
        if has_errors(set(findings).difference(own)):
            notes.append("other agents have errors, which `amac check` shows")
        findings = own
    if has_errors(findings):
        raise BadInput(*findings)
    return findings


def undo_interrupted(ledger: Ledger, dry_run: bool) -> list[str]:
    restoration = ledger.interrupted()
    if restoration is None:
        return []
    if dry_run:
        help = "run `amac apply` or `amac apply --undo` first"
        raise CannotRun("an earlier `apply` was interrupted", help)
    ledger.restore(restoration)
    return ["an interrupted `apply` was undone first"]


def _advice(build: Build, bodies: Mapping[str, Body], plans: Plans, take_over: bool) -> list[str]:
    advice: list[str] = []
    for name, body in bodies.items():
        changing = [change.path for change in plans[name] if change.changes]
        advice += installation(build, body, take_over).advice(changing)
    return list(dict.fromkeys(advice))


def _fallback_advice(bodies: Mapping[str, Body], after: Mapping[str, Surface]) -> Iterator[str]:
    for mode in dict.fromkeys(surface.mode for surface in after.values()):
        if names := [name for name, body in bodies.items() if body.agent.mode != mode]:
            yield f"the next `apply` ends this, unless the policy gives {listing(names)} `mode: {mode}`"


def _ways_round(build: Build, bodies: Mapping[str, Body], take_over: bool) -> Iterator[Finding]:
    for body in bodies.values():
        yield from installation(build, body, take_over).warnings


def _read_live(bodies: Mapping[str, Body]) -> dict[str, Live]:
    """The bodies that hold their own copy of an artifact, as they stand."""
    found = {}
    for name, body in bodies.items():
        runtime = RUNTIMES[body.agent.runtime]
        if not runtime.facts.reads_artifact:
            found[name] = runtime.read_body(body, artifact={})
    return found


def _are_read_once(changes: list[FileChange], body: Body) -> bool:
    reread = RUNTIMES[body.agent.runtime].facts.reread_files
    return any(change.path.name not in reread for change in changes)


def _graph(project: Project, surfaces: Mapping[str, Surface]) -> Graph:
    subjects = []
    for name, surface in surfaces.items():
        agent = project.agents[name]
        subjects.append(
            Subject(agent=agent, runtime=RUNTIMES[agent.runtime].facts, surface=surface)
        )
    return Graph(project.toolbox, subjects)


def _undeclared_helpers(
    before: Mapping[str, Live], after: Mapping[str, Surface]
) -> Iterator[Finding]:
    for name, live in before.items():
        helper = live.surface.helper
        if helper and after[name].helper is None:
            message = f"has a helper card, and the proof assumed none: there is no `{helper.file}`"
            help = "give the agent `helper: ROLE`, or remove the card"
            yield Finding(
                rule=ids.HELPER_CARD,
                message=message,
                at=live.place(helper.file, None),
                help=help,
                severity="warning",
            ).about(name)
