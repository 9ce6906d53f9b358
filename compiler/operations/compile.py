"""`amac compile`."""

import os
from collections.abc import Collection, Iterator

from ..model.findings import CannotRun, Finding, Location, has_errors
from ..model.surface import MANIFEST
from ..model.words import listing, quote
from ..proof.assumptions import assumptions
from ..proof.prove import Proof
from ..store.exclusive import exclusive
from ..store.manifest import Manifest
from ..store.write import install
from .build import Build
from .project import AnyPath, open_project
from .result import Result


def compile_team(
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    *,
    force: bool = False,
    agents: Collection[str] = (),
    fail_on_change: bool = False,
) -> Result:
    """Proves every agent's artifact and writes it; if anything fails, writes nothing.

    `force` overwrites edits and ends rollbacks, for `agents` if any are named.
    """
    if agents and not force:
        raise CannotRun("`--agent` only narrows `--force`", "add `--force`, or leave `--agent` out")
    project = open_project(team, policy, out)
    named = {project.agent(name).name for name in agents}
    force_all = force and not named
    with exclusive(project.paths.out):
        build = Build(project)
        forced = set(project.agents) if force_all else named
        orphans = {name: (manifest, edited) for name, manifest, edited in build.store.orphans(project.agents)}
        proof = build.prove({})
        findings = [*project.findings, *proof.findings]
        if not force_all:
            findings += [*build.lost_policy(), *_edited_orphans(build, orphans)]
        for name in build.in_state("edited"):
            findings += () if name in forced else build.artifacts[name].findings
        if has_errors(findings):
            return Result(findings, proof, notes=[*build.notes(), "nothing was written"])

        kept, proof = surviving_rollbacks(build, forced, proof)
        findings += [build.rollback_warning(name, proof) for name in kept]
        changed = [name for name, each in build.artifacts.items() if not each.same and name not in kept]
        notes = [*build.notes(), *_ended_rollbacks(build, changed, proof)]
        notes += [f"removed the artifact of {quote(name)}, which is no longer an agent" for name in orphans]
        _write(build, changed, {name: manifest for name, (manifest, _) in orphans.items()})

    if fail_on_change and (changed or orphans or build.lock != build.store.lock.data):
        message = "the artifacts were out of date, and have been rewritten"
        findings.append(Finding("stale", message, build.lock_at, "review them, `git add` them, and commit again"))
    states = dict.fromkeys(project.agents, "unchanged") | dict.fromkeys(changed, "changed")
    return Result(findings, proof, states | dict.fromkeys(kept, "rolled back"), assumptions(proof), notes)


def surviving_rollbacks(build: Build, ended: Collection[str], today: Proof) -> tuple[list[str], Proof]:
    """The rollbacks that pass the proof, and the proof with them in place."""
    kept = [name for name in build.in_state("rolled-back") if name not in ended]
    while kept:
        proof = build.prove({name: build.artifacts[name].files for name in kept})
        errors = [finding for finding in proof.findings if finding.severity == "error"]
        if not errors:
            return kept, proof
        # An office's old tools can break the proof of a leader that spawns it, so the whole path is suspect.
        suspects = {name for finding in errors for name in (finding.agent, *finding.path)}
        kept = [] if suspects.isdisjoint(kept) else [name for name in kept if name not in suspects]
    return kept, today


def _edited_orphans(build: Build, orphans: dict[str, tuple[Manifest, list[str]]]) -> Iterator[Finding]:
    for name, (_, edited) in orphans.items():
        for file in edited:
            message = f"{quote(name)} is no longer an agent, but this file of its artifact was edited"
            at = Location(os.path.join(build.store.folder(name), file))
            yield Finding("edited", message, at, "move it away, or let `amac compile --force` remove it")


def _ended_rollbacks(build: Build, changed: list[str], proof: Proof) -> Iterator[str]:
    for name in changed:
        artifact = build.artifacts[name]
        if artifact.older:
            old = build.project.runtimes.readback(artifact.files, build.project.agents[name])
            before, after = old.named(old.admitted), proof.graph.case_of[name].held
            parts = [
                f"{verb}: {listing(tools, 30)}"
                for verb, tools in (("back", after - before), ("gone", before - after))
                if tools
            ]
            yield "; ".join([f"ended the rollback of {quote(name)}", *parts])


def _write(build: Build, changed: list[str], orphans: dict[str, Manifest]) -> None:
    store = build.store
    journal = {name: store.journal.get(name, {}) for name in changed}
    writes = {}
    removals = {name: {*manifest.files, MANIFEST} for name, manifest in orphans.items()}
    for name in changed:
        today = build.today[name]
        writes[name] = {**today.files, MANIFEST: today.manifest.to_bytes()}
        removals[name] = {*build.artifacts[name].files, *journal[name]}
        for file, sha in today.manifest.files.items():
            journal[name].setdefault(file, []).append(sha)
    install(store.out, writes, removals, journal, None if build.lock == store.lock.data else build.lock)
