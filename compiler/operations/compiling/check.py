"""`amac check`."""

from collections.abc import Iterator
from dataclasses import replace

from ...artifacts.manifest import MANIFEST
from ...hosts.base import Live
from ...hosts.registry import assumptions
from ...model import ids
from ...model.findings import Finding, has_errors
from ...model.words import quote
from ..project import AnyPath, open_project
from ..result import Result
from .build import Build


def check(
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    *,
    strict: bool = False,
    tracked: bool = False,
) -> Result:
    """Proves the checked-in artifacts from their bytes, and compares them with the policy."""
    return check_committed(Build(open_project(team, policy, out)), strict, tracked)


def check_committed(build: Build, strict: bool = False, tracked: bool = False) -> Result:
    """The host files of a portable agent are committed too, so they are held to the proof."""
    result = check_build(build)
    if found := _in_host_files(build, result, tracked):
        assumed = () if has_errors(found) else result.assumptions
        result = replace(result, findings=[*result.findings, *found], assumptions=assumed)
    if tracked:
        from .tracked import with_untracked

        result = with_untracked(result, build.project)
    return result.strictly() if strict else result


def check_build(build: Build) -> Result:
    proof = build.prove_checked_in()
    findings = [
        *build.project.findings,
        *build.lost_policy(),
        *_out_of_date(build),
        *proof.findings,
    ]
    if build.in_state("stale"):
        # Running `compile` would only find these, so say them now.
        seen = {(finding.rule, finding.message) for finding in findings}
        for finding in build.prove({}).findings:
            if (finding.rule, finding.message) not in seen:
                findings.append(finding)
    findings += [build.rollback_warning(name, proof) for name in build.in_state("rolled-back")]
    return Result(
        findings=findings,
        proof=proof,
        states={name: each.state.replace("-", " ") for name, each in build.artifacts.items()},
        assumptions=[] if has_errors(findings) else assumptions(proof),
        notes=build.notes(),
    )


def _in_host_files(build: Build, result: Result, tracked: bool) -> list[Finding]:
    """`apply` refuses an artifact that has errors, so those come first."""
    project = build.project
    if has_errors(result.findings) or not any(each.portable for each in project.agents.values()):
        return []
    from ...hosts.mcp.committed import as_committed
    from ..bodies import bodies_of, layout_of

    found: list[Finding] = []
    changed = {}
    for name, body in bodies_of(project, layout_of(project, base=None)).items():
        if body.agent.portable:
            artifact = Live(build.checked_in_surface(name), build.checked_in(name), body.artifact)
            committed = as_committed(body, artifact, tracked)
            found += committed.findings
            if committed.surface != artifact.surface:
                changed[name] = committed.surface
    if changed and not found:
        # The user's own settings in those files can open what amac's have closed.
        found += [
            each for each in build.prove_surfaces(changed).findings if each.severity == "error"
        ]
    return found


def _out_of_date(build: Build) -> Iterator[Finding]:
    folder = build.folder
    found: list[Finding] = []
    for artifact in build.artifacts.values():
        found += artifact.findings
    for orphan in folder.orphans(build.project.agents):
        message = f"there is an artifact for {quote(orphan.name)}, and no such agent"
        at, help = folder.place(orphan.name, MANIFEST), "run `amac compile`, which removes it"
        found.append(
            Finding(rule=ids.ORPHANED, message=message, at=at, help=help, agent=orphan.name)
        )
    is_explained = bool(found) or any(build.lost_policy())
    if folder.lock.fault or (not build.is_lock_current and not is_explained):
        message = f"the lock {folder.lock.fault or 'is not what the policy compiles to now'}"
        yield Finding(rule=ids.STALE, message=message, at=build.lock_at, help="run `amac compile`")
    yield from found
