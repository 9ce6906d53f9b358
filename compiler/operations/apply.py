"""`amac apply`, with `--dry-run` and `--traditional`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from ..deploy.layout import START_SCRIPT, Layout, layout_of
from ..deploy.ledger import Ledger
from ..deploy.live import read_agent
from ..deploy.restart import how_to_restart
from ..load.text import shown
from ..model.findings import BadInput, CannotRun, Finding, Location
from ..model.surface import FLAG, HELPER, HERRAMIENTAS, Surface
from ..model.words import listing, quote
from ..proof.case import Subject
from ..proof.compare import SurfaceChange, compare
from ..proof.graph import Graph
from ..runtimes.servers import store_path
from ..store.exclusive import exclusive
from ..store.lock import content_digest
from ..store.manifest import digests
from ..store.private import prepare_store
from .apply_plan import plan_team
from .build import Build
from .check import check_build
from .project import AnyPath, Project, open_project


class Deployment(NamedTuple):
    """`restart` says how, if the agent needs it. `change` and `surface` are None where they are not known."""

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
) -> Applied:
    """Deploys the checked-in artifacts once they are proved; with `traditional`, removes the flags instead."""
    project = open_project(team, policy, out, lenient=traditional)
    layout = layout_of(project.team, project.paths.root, base)
    layout.require_base()
    bodies, notes = _bodies(project, layout, agents, traditional)
    with nullcontext() if dry_run else exclusive(layout.base):
        # The way back must work when all else is broken, so `traditional` asks nothing of the artifacts.
        build = None if traditional else Build(project)
        checked = build and check_build(build)
        if checked and not checked.ok:
            raise BadInput(*checked.findings)
        findings = list(checked.findings) if checked else []
        ledger = Ledger(layout.base)
        if unfinished := ledger.interrupted():
            if dry_run:
                raise CannotRun("an earlier `apply` was interrupted", "run `amac apply` or `amac apply --undo` first")
            ledger.restore(unfinished)
            notes.append("an interrupted `apply` was undone first")
        targets = plan_team(project, layout, ledger, bodies, build, force)
        before = _live_surfaces(project, layout, bodies)
        if build:
            after = {name: build.checked_in_surface(name) for name in bodies}
            findings += _undeclared_helpers(project, layout, before, after)
        else:
            after = _live_surfaces(project, layout, bodies, without=FLAG)
        versions = {name: content_digest(digests(build.checked_in(name))) for name in bodies} if build else {}
        running = ledger.state().artifacts
        if not dry_run:
            _prepare_stores(project, bodies, after)
            if backup := ledger.commit(targets, versions):
                notes.append(f"what was replaced is in {shown(backup)}; `amac apply --undo` restores it")

    old, new = (_graph(project, surfaces) for surfaces in (before, after))
    deployed = []
    for name, body in bodies.items():
        agent = project.agents[name]
        changed = [target.path for target in targets[name] if target.changes]
        # The adapter reads herramientas.json at each prompt. A gateway reads its artifact once, where it lies.
        restart = any(path.name != HERRAMIENTAS for path in changed) or _mode_changes(before.get(name), after[name])
        restart |= agent.runtime == "mcp" and running.get(name) != versions.get(name)
        was = (old.case_of[name], old) if name in before else None
        change = compare(was, (new.case_of[name], new)) if was or restart else None
        how = how_to_restart(agent, body, not traditional or (body / START_SCRIPT).exists()) if restart else None
        deployed.append(Deployment(name, [shown(path) for path in changed], how, change, after[name]))
    return Applied(deployed, findings, notes, dry_run)


def _bodies(
    project: Project, layout: Layout, names: Collection[str], traditional: bool
) -> tuple[dict[str, Path], list[str]]:
    bodies, homeless = {}, []
    for agent in map(project.agent, names or project.agents):
        body = layout.body(agent)
        if body is None or (agent.runtime == "mcp" and (traditional or not agent.host)):
            homeless.append(agent.name)
        else:
            bodies[agent.name] = body
    lack = "no adapter flag" if traditional else "no `body` or `host` in the policy"
    if not bodies or (names and homeless):
        raise CannotRun(f"there is nothing to apply to {listing(homeless)}: {lack}", "see `agents` in the policy")
    return bodies, [f"left out, with {lack}: {listing(homeless)}"] if homeless else []


def _live_surfaces(
    project: Project, layout: Layout, bodies: Mapping[str, Path], without: str = ""
) -> dict[str, Surface]:
    surfaces = {}
    for name, body in bodies.items():
        agent = project.agents[name]
        if agent.runtime != "mcp":
            live = read_agent(agent, body, layout)
            files = {file: data for file, data in live.files.items() if file != without}
            surfaces[name] = live._replace(files=files).surface(agent.runtime, project.toolbox)
    return surfaces


def _mode_changes(before: Surface | None, after: Surface) -> bool:
    return before is not None and before.mode != after.mode


def _graph(project: Project, surfaces: Mapping[str, Surface]) -> Graph:
    return Graph(project.toolbox, [Subject(project.agents[name], each, Location) for name, each in surfaces.items()])


def _undeclared_helpers(
    project: Project, layout: Layout, before: Mapping[str, Surface], after: Mapping[str, Surface]
) -> Iterator[Finding]:
    for name, surface in before.items():
        if surface.helper is not None and after[name].helper is None:
            cards: Sequence[Path] = [path for path in layout.cards(project.agents[name], helper=True) if path.exists()]
            message = f"{quote(name)} has a helper card, and the proof assumed none: there is no `{HELPER}`"
            help = "give the agent `helper: ROLE`, or remove the card"
            yield Finding("helper-card", message, Location(shown(cards[-1])), help, "warning", name)


def _prepare_stores(project: Project, bodies: Mapping[str, Path], surfaces: Mapping[str, Surface]) -> None:
    """Pi starts a server under the user's umask, so a private store has to be there first."""
    for name, body in bodies.items():
        for catalog, server in surfaces[name].servers.items() if project.agents[name].runtime == "pi" else ():
            if (store := store_path(name, catalog)) in repr(server):
                prepare_store(body, store, server)
