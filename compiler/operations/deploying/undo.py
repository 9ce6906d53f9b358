"""`amac apply --undo`."""

from collections.abc import Collection, Iterator
from pathlib import Path

from ...deploy.backups import number_of
from ...deploy.ledger import Ledger, Restoration
from ...deploy.restore import Undo, newest
from ...formats.text import shown
from ...hosts.registry import RUNTIMES
from ...model.findings import BadInput, CannotRun
from ...model.words import listing, quote
from ..bodies import bodies_of, layout_of, open_ledger
from ..project import AnyPath, Project, open_project
from .outcome import Applied, Deployment
from .plan import edited_by_hand
from .write import follow_renames, kept_edits, undo_interrupted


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
    with open_ledger(layout, writing=not dry_run) as ledger:
        notes = undo_interrupted(ledger, dry_run) if agents else []
        interrupted = ledger.interrupted()
        bodies = bodies_of(project, layout)
        if not interrupted:
            notes += follow_renames(ledger, bodies, dry_run)
        restorations = (
            _each_agents(agents, project, ledger) if agents else [interrupted or _newest(ledger)]
        )
        undos = [Undo(ledger, restoration) for restoration in restorations]
        keep_edits = bool(interrupted) and not force
        edited = [path for each in undos for path in each.edited if path.exists()]
        if keep_edits:
            notes += kept_edits(undos[0])
        elif edited and not force:
            raise BadInput(*(edited_by_hand(path, "undoing") for path in edited))
        if not dry_run:
            for restoration in restorations:
                Undo(ledger, restoration).run(keep_edits)

    deployments = []
    for name, files in (each for planned in undos for each in planned.files.items()):
        restart = "restart it"
        if body := bodies.get(name):
            restart = RUNTIMES[body.agent.runtime].restart_hint(body, deployed=False)
        deployments.append(Deployment(agent=name, files=list(map(shown, files)), restart=restart))
    notes += _notes(restorations, dry_run)
    return Applied(agents=deployments, findings=[], notes=notes, dry_run=dry_run)


def _newest(ledger: Ledger) -> Restoration:
    restoration = newest(ledger)
    if restoration is None:
        raise CannotRun("there is no `apply` to undo", "is this the base that it was run on?")
    return restoration


def _each_agents(agents: Collection[str], project: Project, ledger: Ledger) -> list[Restoration]:
    """Each agent's newest apply, the newest first. One that has left the policy can be named too."""
    by_backup: dict[Path, list[str]] = {}
    for name in dict.fromkeys(agents):
        restoration = newest(ledger, [name])
        if restoration is None:
            message = f"there is no `apply` to undo for {quote(project.agent(name).name)}"
            raise CannotRun(message, "is this the base that it was run on?")
        by_backup.setdefault(restoration.backup, []).append(name)
    backups = sorted(by_backup, key=number_of, reverse=True)
    return [Restoration(backup, tuple(by_backup[backup])) for backup in backups]


def _notes(restorations: list[Restoration], dry_run: bool) -> Iterator[str]:
    verb = "would undo" if dry_run else "undid"
    for backup, agents in restorations:
        if agents:
            yield f"{verb} apply {backup.name} for {listing(agents)}"
        else:
            yield f"{verb} apply {backup.name}"
