"""The whole team's changes, checked before anything is written."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path

from ...deploy.changes import FileChange
from ...deploy.layout import Body
from ...deploy.ledger import Ledger
from ...deploy.plan import Planner, given_up, missing_body, taken_out
from ...deploy.records import Share
from ...formats.text import shown
from ...hosts.base import Fallback, Installation
from ...hosts.earlier_skills import carried_skills
from ...hosts.registry import RUNTIMES
from ...model import ids
from ...model.findings import BadInput, CannotRun, Finding, Location
from ...model.surface import SKILLS
from ...model.words import listing, quote
from ..compiling.build import Build
from ..project import Project

Bodies = Mapping[str, Body]
Plans = dict[str, list[FileChange]]


def installation(build: Build, body: Body, take_over: bool) -> Installation:
    return RUNTIMES[body.agent.runtime].install(body, build.checked_in(body.agent.name), take_over)


def plan_body(
    build: Build, body: Body, planner: Planner, take_over: bool = False
) -> list[FileChange]:
    wanted = installation(build, body, take_over)
    skills = carried_skills(build.checked_in(body.agent.name).get(SKILLS))
    problems = [] if body.folder.is_dir() else [missing_body(body)]
    try:
        changes = planner.plan(body, wanted.targets, skills.values())
    except BadInput as error:
        problems += error.findings
    if problems:
        raise BadInput(*problems, *wanted.lacking)
    return changes


def chosen_bodies(
    project: Project, able: Bodies, names: Collection[str], lack: str
) -> tuple[dict[str, Body], list[str]]:
    """The named agents' bodies, or all. The note is about agents that `lack` what it takes."""
    asked = [project.agent(name).name for name in names or project.agents]
    left_out = [name for name in asked if name not in able]
    if left_out and names:
        raise nothing_to_apply(left_out, lack)
    notes = [f"left out, with {lack}: {listing(left_out)}"] if left_out else []
    return {name: able[name] for name in asked if name in able}, notes


def nothing_to_apply(names: Iterable[str], lack: str) -> CannotRun:
    message = f"there is nothing to apply to {listing(names)}: {lack}"
    return CannotRun(message, "see `agents` in the policy")


def departed(ledger: Ledger, bodies: Bodies) -> list[str]:
    """The agents that something was applied to, and that have no body now."""
    applied_to = {agent for share in ledger.own_shares().values() for agent in share.agents}
    return sorted(applied_to - bodies.keys())


def plan_deployment(
    build: Build,
    bodies: Bodies,
    every_body: Bodies,
    leaving: Collection[str],
    ledger: Ledger,
    force: bool,
    take_over: bool = False,
) -> Plans:
    """Each body gets its targets. All else that amac gave it, or an agent that is `leaving`, goes."""
    shares = ledger.shares()
    planner = Planner(build.skills, shares)
    plans, problems = _plans(lambda body: plan_body(build, body, planner, take_over), bodies)
    plans.update({name: [] for name in leaving})
    planned = {(name, change.path) for name, plan in plans.items() for change in plan}
    wanted = {path for _, path in planned}
    for path, share in ledger.own_shares().items():
        is_shared = any(name not in plans for name in share.agents)
        stays = path in wanted or is_shared or planner.is_skill_source(path)
        for name in share.agents:
            if name not in plans or (name, path) in planned:
                continue
            try:
                plans[name].append(given_up(path) if stays else taken_out(path, share))
            except BadInput as error:
                problems += error.findings
    return _checked(plans, [*_shared_configs(every_body), *problems], shares, force)


def plan_fallback(fallbacks: Mapping[str, Fallback], every_body: Bodies, ledger: Ledger) -> Plans:
    """A runtime edits the files as they stand, so an edit by hand does not stop the way back."""
    shares = ledger.shares()
    planner = Planner(skills=[], applied=shares)

    def plan(body: Body) -> list[FileChange]:
        changes = planner.plan(body, fallbacks[body.agent.name].targets)
        for index, change in enumerate(changes):
            # With the old digest, the next `apply` still notices the edit.
            if change.share and change.overwrites_an_edit(shares.get(change.path)):
                changes[index] = change._replace(share=shares[change.path])
        return changes

    plans, problems = _plans(plan, {name: every_body[name] for name in fallbacks})
    return _checked(plans, [*_shared_configs(every_body), *problems], shares, force=True)


def _plans(plan: Callable[[Body], list[FileChange]], bodies: Bodies) -> tuple[Plans, list[Finding]]:
    plans: Plans = {}
    problems: list[Finding] = []
    for name, body in bodies.items():
        try:
            plans[name] = plan(body)
        except BadInput as error:
            problems += error.findings
    return plans, problems


def _checked(
    plans: Plans, problems: list[Finding], shares: Mapping[Path, Share], force: bool
) -> Plans:
    first_writer: dict[Path, tuple[str, FileChange]] = {}
    for name, changes in plans.items():
        for change in changes:
            if not change.changes and not change.share:
                continue
            other, others_change = first_writer.setdefault(change.path, (name, change))
            if others_change.new != change.new:
                problems.append(_two_writers(other, name, change.path))
            elif force:
                continue
            elif change.own_skill:
                problems.append(_own_skill(name, change))
            elif change.overwrites_an_edit(shares.get(change.path)):
                problems.append(edited_by_hand(change.path, "applying", name))
    if problems:
        raise BadInput(*dict.fromkeys(problems))
    return plans


def _own_skill(agent: str, change: FileChange) -> Finding:
    return Finding(
        rule=ids.SKILL,
        message=f"has a skill {quote(change.own_skill)} of its own, and applying would replace it",
        at=Location(shown(change.path)),
        help="rename it, or add `--force`; the file is backed up",
    ).about(agent)


def _two_writers(first: str, second: str, path: Path) -> Finding:
    message = f"{quote(first)} and {quote(second)} would write different things to this one file"
    return Finding(
        rule=ids.BODY,
        message=message,
        at=Location(shown(path)),
        help="give each its own",
        agent=second,
    )


def _shared_configs(bodies: Bodies) -> Iterator[Finding]:
    """Two agents that read one config would each get the other's tools."""
    readers: dict[str, str] = {}
    for name, body in bodies.items():
        for config in dict.fromkeys(RUNTIMES[body.agent.runtime].config_files(body)):
            first = readers.setdefault(os.path.realpath(config), name)
            if first != name:
                message = f"{quote(first)} and {quote(name)} would both read {quote(shown(config))}"
                yield Finding(
                    rule=ids.BODY,
                    message=message,
                    at=body.agent.at,
                    help="give each a folder of its own",
                    agent=name,
                )


def edited_by_hand(path: Path, doing: str, agent: str | None = None) -> Finding:
    message = f"this file was edited by hand since the last apply, and {doing} would overwrite that"
    help = "carry the edit into the policy, then add `--force`; the file is backed up"
    return Finding(
        rule=ids.EDITED, message=message, at=Location(shown(path)), help=help, agent=agent
    )
