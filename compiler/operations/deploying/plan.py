"""The whole team's changes, checked before anything is written."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from ...artifacts.private import prepare_store
from ...deploy.changes import FileChange, share_digest
from ...deploy.layout import Body
from ...deploy.ledger import Ledger
from ...deploy.plan import Planner, missing_body, taken_out
from ...deploy.records import Share
from ...deploy.targets import PrivateStore
from ...formats.text import shown
from ...hosts.base import Fallback, Installation
from ...hosts.registry import RUNTIMES
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.words import quote
from ..compiling.build import Build

Bodies = Mapping[str, Body]
Plans = dict[str, list[FileChange]]


def installation(build: Build, body: Body, take_over: bool) -> Installation:
    return RUNTIMES[body.agent.runtime].install(body, build.checked_in(body.agent.name), take_over)


def plan_body(
    build: Build, body: Body, planner: Planner, take_over: bool = False
) -> list[FileChange]:
    if not body.folder.is_dir():
        raise BadInput(missing_body(body))
    return planner.plan(body, installation(build, body, take_over).targets)


def own_shares(ledger: Ledger) -> dict[Path, Share]:
    shares = ledger.shares().items()
    return {path: share for path, share in shares if not ledger.is_another_projects(share)}


def departed(ledger: Ledger, every_body: Bodies) -> list[str]:
    """The agents that something was applied to, and that have no body now."""
    return sorted({share.agent for share in own_shares(ledger).values()} - every_body.keys())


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
    wanted = {change.path for plan in plans.values() for change in plan}
    earlier: dict[Path, Share] = {}
    for name in bodies.keys() & plans.keys():
        earlier.update(installation(build, bodies[name], take_over).committed)
    for path, share in (dict(sorted(earlier.items())) | own_shares(ledger)).items():
        if share.agent in plans and path not in wanted:
            try:
                plans[share.agent].append(taken_out(path, share))
            except BadInput as error:
                problems += error.findings
    return _checked(plans, [*_shared_configs(every_body), *problems], shares, force)


def plan_fallback(
    fallbacks: Mapping[str, Fallback], every_body: Bodies, ledger: Ledger, force: bool
) -> Plans:
    shares = ledger.shares()
    planner = Planner(skills=[], applied=shares)

    def plan(body: Body) -> list[FileChange]:
        return planner.plan(body, fallbacks[body.agent.name].targets)

    plans, problems = _plans(plan, {name: every_body[name] for name in fallbacks})
    return _checked(plans, [*_shared_configs(every_body), *problems], shares, force)


def prepare_stores(build: Build, bodies: Bodies, take_over: bool = False) -> None:
    for body in bodies.values():
        for target in installation(build, body, take_over).targets:
            if isinstance(target, PrivateStore):
                prepare_store(target.folder, target.store, target.server)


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
            other, others_change = first_writer.setdefault(change.path, (name, change))
            if others_change.new != change.new:
                problems.append(_two_writers(other, name, change.path))
            elif force:
                continue
            elif change.own_skill:
                problems.append(_own_skill(name, change))
            elif _overwrites_an_edit(change, shares.get(change.path)):
                problems.append(edited_by_hand(change.path, "applying", name))
    if problems:
        raise BadInput(*dict.fromkeys(problems))
    return plans


def _overwrites_an_edit(change: FileChange, share: Share | None) -> bool:
    if share is None or change.old is None or not change.changes:
        return False
    if change.comes_by_git or (share.kind == "entries" and not share.names):
        return False
    if change.share:
        # The first release recorded neither of these.
        fields = share.fields or change.share.fields
        share = replace(share, fields=fields, comments=change.share.comments)
    file = shown(change.path)
    wished = share_digest(share, change.new or b"", file)
    return share_digest(share, change.old, file) not in (share.applied, wished)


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
