"""`amac apply`: deploys the checked-in artifacts, once they are proved."""

from collections.abc import Collection, Mapping

from ...artifacts.lock import content_digest
from ...artifacts.manifest import digests
from ...deploy.layout import Body, Layout
from ...deploy.ledger import Ledger
from ...hosts.base import Live
from ...hosts.registry import RUNTIMES, TEAM_FILE
from ...model import ids
from ...model.findings import BadInput, Finding, has_errors
from ...model.surface import Surface
from ...model.words import listing
from ..bodies import bodies_of, layout_of, open_ledger
from ..compiling.build import Build
from ..compiling.check import check_build
from ..narrow import concerning
from ..project import AnyPath, Project, open_project
from .memory import old_memory_advice, prepare_stores
from .outcome import Applied, BeforeAndAfter, Deployment, changed_files, read_live
from .plan import Bodies, chosen_bodies, departed, installation, nothing_to_apply, plan_deployment
from .recording import held_back, proved_artifact, record, recordable
from .write import follow_renames, undo_interrupted, write_plans

_LACK = "no `body` or `host` in the policy"
_STOP_IT = "stop it, if it still runs: the policy gives it no body now"


def apply(
    agents: Collection[str] = (),
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    base: AnyPath | None = None,
    dry_run: bool = False,
    force: bool = False,
    take_over: bool = False,
) -> Applied:
    """With no agent named, it also clears up after those that have left the policy.

    `take_over` removes the user's own entries for the servers that a gateway replaces.
    """
    project = open_project(team, policy, out)
    layout = layout_of(project, base)
    with open_ledger(layout, writing=not dry_run) as ledger:
        every_body = bodies_of(project, layout)
        able = {
            name: body
            for name, body in every_body.items()
            if RUNTIMES[body.agent.runtime].config_files(body)
        }
        build = Build(project)
        recorded = recordable(build, agents)
        bodies, notes = _chosen(project, able, agents, recorded)
        if not (bodies or recorded or departed(ledger, bodies)):
            raise nothing_to_apply(project.agents, _LACK)
        findings = _proved(build, agents, notes)
        artifacts = {name: proved_artifact(build, name) for name in recorded}
        released = {name for name, artifact in artifacts.items() if held_back(artifact)}
        notes += undo_interrupted(ledger, dry_run)
        notes += follow_renames(ledger, able, dry_run)

        leaving = [] if agents else departed(ledger, bodies)
        before = read_live(bodies)
        after = {name: build.checked_in_surface(name) for name in bodies}
        plans = plan_deployment(build, bodies, every_body, leaving, ledger, force, take_over)
        _refuse_undeclared_helpers(before, after)
        notes += [note for plan in plans.values() for change in plan for note in change.notes]
        advice = [line for name in leaving for line in _retiring(name, ledger, layout)]
        for name, body in bodies.items():
            wanted = installation(build, body, take_over)
            findings += wanted.warnings
            advice += wanted.advice([change.path for change in plans[name] if change.changes])

        running = ledger.state().artifacts
        versions = {name: content_digest(digests(build.checked_in(name))) for name in bodies}
        renewed = {name for name in bodies if running.get(name) != versions[name]}
        advice += old_memory_advice(sorted(renewed), build, layout)
        if not dry_run:
            for body in bodies.values():
                notes += prepare_stores(installation(build, body, take_over).targets)
            notes += write_plans(ledger, plans, dict.fromkeys(leaving) | versions, after)
            notes += record(artifacts.values())

    sides = BeforeAndAfter(project, before, after, deployed=True)
    deployments = []
    for name, body in bodies.items():
        is_fresh_clone = body.agent.portable and name not in running
        is_new = name in released or (name in renewed and not is_fresh_clone)
        deployments.append(sides.deployment(body, plans[name], is_new))
    for name in recorded:
        if name not in plans:
            restart = "restart its gateway" if name in released else None
            deployments.append(Deployment(agent=name, files=[], restart=restart))
    for name in leaving:
        if files := changed_files(plans[name]):
            deployments.append(Deployment(agent=name, files=files, restart=_STOP_IT))
    return Applied(deployments, findings, notes, dry_run, advice=list(dict.fromkeys(advice)))


def _chosen(
    project: Project, able: Bodies, names: Collection[str], recorded: Collection[str]
) -> tuple[dict[str, Body], list[str]]:
    """An agent that is only recorded has no body, and yet is not left out."""
    others = [name for name in names or project.agents if name in able or name not in recorded]
    if names:
        return chosen_bodies(project, able, others, _LACK) if others else ({}, [])
    left_out = [name for name in others if name not in able]
    return dict(able), [f"left out, with {_LACK}: {listing(left_out)}"] if left_out else []


def _retiring(name: str, ledger: Ledger, layout: Layout) -> list[str]:
    """What is left to do about a team member that has gone. amac never deletes a card."""
    shares = ledger.own_shares().items()
    cards = [path for path, share in shares if share.kind == "card" and name in share.agents]
    return TEAM_FILE.retiring(name, cards, layout) if layout.team else []


def _proved(build: Build, names: Collection[str], notes: list[str]) -> list[Finding]:
    """Raises for errors, and returns the warnings. Named agents are stopped only by their own."""
    findings = list(check_build(build).findings)
    if names:
        own = concerning(names, findings, build)
        if has_errors(set(findings).difference(own)):
            notes.append("other agents have errors, which `amac check` shows")
        findings = own
    if has_errors(findings):
        raise BadInput(*findings)
    return findings


def _refuse_undeclared_helpers(before: Mapping[str, Live], after: Mapping[str, Surface]) -> None:
    findings = []
    for name, live in before.items():
        helper = live.surface.helper
        if helper and after[name].helper is None:
            finding = Finding(
                rule=ids.HELPER_CARD,
                message=f"has a helper card, and the proof assumed none: there is no `{helper.file}`",
                at=live.place(helper.file, None),
                help="give the agent `helper: ROLE`, or remove the card",
            )
            findings.append(finding.about(name))
    if findings:
        raise BadInput(*findings)
