"""Writes a plan, all of it or none, and clears up after a run that did not finish."""

from collections.abc import Mapping
from contextlib import suppress

from ...deploy.ledger import Ledger, Plans
from ...deploy.renames import Rename, carry_over, renamed_members
from ...deploy.restore import Undo
from ...formats.text import shown
from ...model.findings import CannotRun
from ...model.surface import Surface
from ...model.words import listing, quote
from .plan import Bodies, departed


def write_plans(
    ledger: Ledger, plans: Plans, versions: Mapping[str, str | None], after: Mapping[str, Surface]
) -> list[str]:
    """Returns a note about the backup, if one was made."""
    try:
        backup = ledger.commit(plans, versions, {name: each.mode for name, each in after.items()})
    except BaseException:
        # If this fails too, as on a full disk, the next run does it.
        with suppress(OSError):
            undo_interrupted(ledger, dry_run=False)
        raise
    if backup is None:
        return []
    return [f"what was replaced is in {shown(backup)}; `amac apply --undo` restores it"]


def undo_interrupted(ledger: Ledger, dry_run: bool) -> list[str]:
    """Takes back a run that did not finish, but in no file that was edited since. Returns notes."""
    restoration = ledger.interrupted()
    if restoration is None:
        return []
    if dry_run:
        help = "run `amac apply` or `amac apply --undo` first"
        raise CannotRun("an earlier `apply` was interrupted", help)
    undo = Undo(ledger, restoration)
    undo.run(keep_edits=True)
    return ["an interrupted `apply` was undone first", *kept_edits(undo)]


def kept_edits(undo: Undo) -> list[str]:
    if not undo.edited:
        return []
    return [
        f"edited since it was interrupted, and not put back: {listing(map(shown, undo.edited))}"
    ]


def follow_renames(ledger: Ledger, bodies: Bodies, dry_run: bool) -> list[str]:
    """Gives each renamed team member the history of its old name. Returns notes."""
    members = [name for name, body in bodies.items() if body.agent.member and not body.agent.body]
    notes = []
    for old, new in renamed_members(ledger, departed(ledger, bodies), members).items():
        if not dry_run:
            carry_over(ledger, Rename(old, new))
        notes.append(f"{quote(new)} has the files of {quote(old)}, and so takes over its history")
    return notes
