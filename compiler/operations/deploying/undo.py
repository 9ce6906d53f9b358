"""`amac apply --undo`."""

from collections.abc import Collection, Iterator

from ...deploy.ledger import Ledger, Restoration
from ...formats.text import shown
from ...hosts.registry import RUNTIMES
from ...model.findings import BadInput, CannotRun
from ...model.words import listing, quote
from ..bodies import bodies_of, layout_of, open_ledger
from ..project import AnyPath, Project, open_project
from .apply import Applied, Deployment, undo_interrupted
from .plan import edited_by_hand


def undo(
    agents: Collection[str] = (),
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    base: AnyPath | None = None,
    dry_run: bool = False,
    force: bool = False,
) -> Applied:
    """Restores what the newest apply replaced, or each agent's newest. Run again, it goes further."""
    project = open_project(team, policy, out, lenient=True)
    layout = layout_of(project, base)
    files: dict[str, list[str]] = {}
    with open_ledger(layout, writing=not dry_run) as ledger:
        notes = undo_interrupted(ledger, dry_run) if agents else []
        restorations = _each_agents(agents, project, ledger) if agents else [_newest(ledger)]
        edited = []
        for restoration in restorations:
            steps = ledger.steps_of(restoration)
            edited += ledger.edited_since(restoration.backup, steps)
            for step in steps:
                files.setdefault(step.agent, []).append(shown(ledger.path_of(step)))
        if edited and not force and not ledger.interrupted():
            raise BadInput(*(edited_by_hand(path, "undoing") for path in edited))
        if not dry_run:
            for restoration in restorations:
                ledger.restore(restoration)

    bodies = bodies_of(project, layout)
    deployments = []
    for name, its_files in files.items():
        restart = "restart it"
        if body := bodies.get(name):
            restart = RUNTIMES[body.agent.runtime].restart_hint(body, deployed=False)
        deployments.append(Deployment(agent=name, files=its_files, restart=restart))
    notes += _notes(restorations, dry_run)
    return Applied(agents=deployments, findings=[], notes=notes, dry_run=dry_run)


def _newest(ledger: Ledger) -> Restoration:
    restoration = ledger.interrupted() or ledger.newest()
    if restoration is None:
        raise CannotRun("there is no `apply` to undo", "is this the base that it was run on?")
    return restoration


def _each_agents(agents: Collection[str], project: Project, ledger: Ledger) -> list[Restoration]:
    """An agent that has left the policy can be named too."""
    restorations = []
    for name in dict.fromkeys(agents):
        restoration = ledger.newest([name])
        if restoration is None:
            message = f"there is no `apply` to undo for {quote(project.agent(name).name)}"
            raise CannotRun(message, "is this the base that it was run on?")
        restorations.append(restoration)
    return restorations


def _notes(restorations: list[Restoration], dry_run: bool) -> Iterator[str]:
    verb = "would undo" if dry_run else "undid"
    for backup, agents in restorations:
        if agents:
            yield f"{verb} apply {backup.name} for {listing(agents)}"
        else:
            yield f"{verb} apply {backup.name}"
