"""`amac check`."""

import os
from collections.abc import Iterator

from ..model.findings import Finding, Location, has_errors
from ..model.surface import MANIFEST
from ..model.words import quote
from ..proof.assumptions import assumptions
from .build import Build
from .project import AnyPath, open_project
from .result import Result


def check(
    team: AnyPath | None = None, policy: AnyPath | None = None, out: AnyPath | None = None, *, strict: bool = False
) -> Result:
    """Proves the checked-in artifacts from their bytes, and compares them with the policy. Writes nothing."""
    result = check_build(Build(open_project(team, policy, out)))
    return result.strictly() if strict else result


def check_build(build: Build) -> Result:
    states = {name: artifact.state.replace("-", " ") for name, artifact in build.artifacts.items()}
    findings = [*build.project.findings, *build.lost_policy(), *_store_findings(build)]
    proof = build.prove_checked_in()
    findings += proof.findings
    if build.in_state("stale"):
        # Running `compile` would only find these, so say them now.
        seen = {(finding.rule, finding.message) for finding in findings}
        findings += [each for each in build.prove({}).findings if (each.rule, each.message) not in seen]
    findings += [build.rollback_warning(name, proof) for name in build.in_state("rolled-back")]
    return Result(findings, proof, states, [] if has_errors(findings) else assumptions(proof), build.notes())


def _store_findings(build: Build) -> Iterator[Finding]:
    store = build.store
    found = [finding for artifact in build.artifacts.values() for finding in artifact.findings]
    for name, _, _ in store.orphans(build.project.agents):
        at = Location(os.path.join(store.folder(name), MANIFEST))
        message = f"there is an artifact for {quote(name)}, and no such agent"
        found.append(Finding("orphaned", message, at, "run `amac compile`, which removes it", agent=name))
    if store.lock.fault or (store.lock.data != build.lock and not found and not any(build.lost_policy())):
        message = f"the lock {store.lock.fault or 'is not what the policy compiles to now'}"
        yield Finding("stale", message, build.lock_at, "run `amac compile`")
    yield from found
