"""`amac apply --undo`."""

from contextlib import nullcontext

from ..deploy.layout import START_SCRIPT, layout_of
from ..deploy.ledger import Ledger
from ..deploy.restart import how_to_restart
from ..load.text import shown
from ..model.findings import BadInput, CannotRun
from ..store.exclusive import exclusive
from .apply import Applied, Deployment
from .apply_plan import edited_by_hand
from .project import AnyPath, open_project


def undo(
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    base: AnyPath | None = None,
    dry_run: bool = False,
    force: bool = False,
) -> Applied:
    """Restores what the newest apply replaced. Run again, it goes one further back."""
    project = open_project(team, policy, out, lenient=True)
    layout = layout_of(project.team, project.paths.root, base)
    layout.require_base()
    with nullcontext() if dry_run else exclusive(layout.base):
        ledger = Ledger(layout.base)
        backup = ledger.interrupted() or ledger.newest()
        if backup is None:
            raise CannotRun("there is no `apply` to undo", "is this the base that it was run on?")
        steps = ledger.steps(backup)
        problems = [edited_by_hand(path, "undoing") for path in ledger.edited_since(backup) if not force]
        if problems and not ledger.interrupted():
            raise BadInput(*problems)
        if not dry_run:
            ledger.restore(backup)
    deployed = []
    for name in dict.fromkeys(step.agent for _, step in steps):
        agent = project.agents.get(name)
        body = agent and layout.body(agent)
        how = how_to_restart(agent, body, (body / START_SCRIPT).exists()) if agent and body else "restart it"
        deployed.append(Deployment(name, [shown(path) for path, step in steps if step.agent == name], how))
    return Applied(deployed, [], [f"{'would undo' if dry_run else 'undid'} apply {backup.name}"], dry_run)
