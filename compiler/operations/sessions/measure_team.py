"""`amac measure --team`: what a manifest would say, from the team and the record of `apply`."""

import glob
from collections.abc import Sequence

from ...deploy.backups import Period, periods
from ...hosts.registry import sessions_of
from ...model.catalog import Word
from ...model.findings import CannotRun
from ...model.words import listing
from ...sessions.manifest import Item, matching_files
from ..bodies import layout_of, open_ledger
from ..project import AnyPath, open_project


def team_items(
    team: AnyPath | None,
    policy: AnyPath | None,
    out: AnyPath | None,
    base: AnyPath | None,
    notes: list[str],
) -> list[Item]:
    """An item for each member. Its profile is today's throughout, so that the leader is compared."""
    project = open_project(team, policy, out)
    if project.team is None:
        raise CannotRun("there is no team to measure", "pass `--team`, or name a manifest")
    layout = layout_of(project, base)
    with open_ledger(layout, writing=False) as ledger:
        applied = periods(ledger.backups)
    if not applied:
        help = "run `amac apply` first; for a rollout that was made by hand, write a manifest"
        raise CannotRun(
            "no `apply` is recorded in this base, so there is no before and after", help
        )

    items, silent = [], []
    for name in project.team.members:
        agent = project.agents[name]
        sessions = sessions_of(agent)
        files: list[str] = []
        # A helper has other tools, so its requests would blur the comparison.
        for pattern in sessions.patterns(agent, layout, with_helpers=False) if sessions else ():
            files += matching_files(pattern)
        if not files:
            silent.append(name)
        item = Item(
            house=project.team.name,
            role="leader" if name == project.team.name else "office",
            body=name,
            owner=name,
            patterns=tuple(Word(text=glob.escape(file), at=agent.at) for file in sorted(files)),
            phases=_phases(applied.get(name, ())),
            perfil=agent.role.profile,
        )
        items.append(item)
    if silent:
        notes.append(f"no session was found for {listing(silent)}")
    if unapplied := [item.body for item in items if item.patterns and not item.phases]:
        names = listing(map(str, unapplied))
        notes.append(f"no `apply` is recorded for {names}, so all its sessions count as `baseline`")
    return items


def _phases(applied: Sequence[Period]) -> tuple[tuple[int, str], ...]:
    """`ama` while the newest apply in force gave that mode, and `baseline` at any other time."""
    moments = {each.start for each in applied} | {each.end for each in applied if each.end}
    phases = []
    for moment in sorted(moments):
        in_force = [each for each in applied if each.is_in_force(moment)]
        is_ama = bool(in_force) and in_force[0].mode != "traditional"
        phases.append((moment * 1000, "ama" if is_ama else "baseline"))
    return tuple(phases)
