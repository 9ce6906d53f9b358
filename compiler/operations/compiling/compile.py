"""`amac compile`."""

from collections.abc import Collection, Iterator
from contextlib import nullcontext

from ...artifacts.exclusive import exclusive
from ...artifacts.lock import lock_bytes
from ...artifacts.manifest import MANIFEST
from ...artifacts.states import Orphan
from ...artifacts.write import install
from ...hosts.registry import assumptions
from ...model import ids
from ...model.findings import CannotRun, Finding, has_errors
from ...model.words import listing, quote
from ...proof.prove import Proof
from ..project import AnyPath, Project, open_project
from ..result import Result
from .advice import cost_advice, folder_advice
from .build import Build
from .other_team import another_teams_artifacts, team_to_record
from .tracked import with_untracked


def compile_team(
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    *,
    force: bool = False,
    agents: Collection[str] = (),
    fail_on_change: bool = False,
    dry_run: bool = False,
    tracked: bool = False,
) -> Result:
    """Proves every agent's artifact and writes it; if anything fails, writes nothing.

    `force` overwrites edits and ends rollbacks, for `agents` if any are named.
    """
    if agents and not force:
        raise CannotRun("`--agent` only narrows `--force`", "add `--force`, or leave `--agent` out")
    project = open_project(team, policy, out)
    result = _compile(project, force, agents, fail_on_change, dry_run)
    return with_untracked(result, project) if tracked else result


def _compile(
    project: Project, force: bool, agents: Collection[str], fail_on_change: bool, dry_run: bool
) -> Result:
    forced = {project.agent(name).name for name in agents}
    force_all = force and not forced
    if force_all:
        forced = set(project.agents)
    with nullcontext() if dry_run else exclusive(project.paths.out):
        build = Build(project, moving_on=True)
        orphans = list(build.folder.orphans(project.agents))
        proof = build.prove({})
        findings = [*project.findings, *proof.findings]
        if not force_all:
            findings += [*build.lost_policy(), *_edited_orphans(build, orphans)]
            findings += another_teams_artifacts(build, orphans)
        for name in build.in_state("edited"):
            if name not in forced:
                findings += build.artifacts[name].findings
        if has_errors(findings):
            return Result(
                findings=findings, proof=proof, notes=[*build.notes(), "nothing was written"]
            )

        kept, proof = surviving_rollbacks(build, forced, proof)
        findings += [build.rollback_warning(name, proof) for name in kept]
        changed = [
            name for name, each in build.artifacts.items() if not each.same and name not in kept
        ]
        notes = [*build.notes(), *_ended_rollbacks(build, changed, proof, dry_run)]
        removed = "would remove" if dry_run else "removed"
        for orphan in orphans:
            name = quote(orphan.name)
            notes.append(f"{removed} the artifact of {name}, which is no longer an agent")
        if dry_run:
            notes.append("this was a dry run: nothing was written")
        else:
            _write(build, changed, orphans)

    if fail_on_change and (changed or orphans or not build.is_lock_current):
        findings.append(_out_of_date(build, dry_run))
    states = dict.fromkeys(project.agents, "unchanged")
    states |= dict.fromkeys(changed, "would change" if dry_run else "changed")
    states |= dict.fromkeys(kept, "rolled back")
    return Result(
        findings=findings,
        proof=proof,
        states=states,
        assumptions=assumptions(proof),
        notes=notes,
        advice=[*cost_advice(proof.graph), *folder_advice(proof.graph, project.paths.out.parent)],
    )


def _out_of_date(build: Build, dry_run: bool) -> Finding:
    message = "the artifacts were out of date, and have been rewritten"
    help = "review them, `git add` them, and commit again"
    if dry_run:
        message, help = "the artifacts are out of date", "run `amac compile`"
    return Finding(rule=ids.STALE, message=message, at=build.lock_at, help=help)


def surviving_rollbacks(
    build: Build, ended: Collection[str], today: Proof
) -> tuple[list[str], Proof]:
    """The rollbacks that pass the proof, and the proof with them in place."""
    kept = [name for name in build.in_state("rolled-back") if name not in ended]
    while kept:
        proof = build.prove({name: build.artifacts[name].files for name in kept})
        if not has_errors(proof.findings):
            return kept, proof
        # An agent's old tools can break the proof of one that spawns it, so the whole path is suspect.
        suspects: set[str | None] = set()
        for finding in proof.findings:
            if finding.severity == "error":
                suspects.update([finding.agent, *finding.path])
        if suspects.isdisjoint(kept):
            break
        kept = [name for name in kept if name not in suspects]
    return [], today


def _edited_orphans(build: Build, orphans: list[Orphan]) -> Iterator[Finding]:
    for orphan in orphans:
        for file in orphan.edited_files:
            name = quote(orphan.name)
            message = f"{name} is no longer an agent, but this file of its artifact was edited"
            help = "move it away, or let `amac compile --force` remove it"
            yield Finding(
                rule=ids.EDITED,
                message=message,
                at=build.folder.place(orphan.name, file),
                help=help,
            )


def _ended_rollbacks(
    build: Build, changed: list[str], proof: Proof, dry_run: bool
) -> Iterator[str]:
    for name in changed:
        artifact = build.artifacts[name]
        if not artifact.older:
            continue
        before = build.surface(name, artifact.files).held
        after = proof.graph.peers_of[name].surface.held
        note = f"{'would end' if dry_run else 'ended'} the rollback of {quote(name)}"
        if after - before:
            note += f"; back: {listing(after - before, 30)}"
        if before - after:
            note += f"; gone: {listing(before - after, 30)}"
        yield note


def _write(build: Build, changed: list[str], orphans: list[Orphan]) -> None:
    folder = build.folder
    writes = {}
    removals = {orphan.name: {*orphan.manifest.files, MANIFEST} for orphan in orphans}
    for name in changed:
        today = build.today[name]
        writes[name] = {**today.files, MANIFEST: today.manifest.to_bytes()}
        removals[name] = {*build.artifacts[name].files, *folder.unfinished.get(name, ())}
    lock, paths = None, build.project.paths
    if not build.is_lock_current:
        lock = lock_bytes(build.entries, bool(paths.policy), team_to_record(paths))
    install(folder.out, writes, removals, lock)
