"""The findings that concern some agents, for a command that was told to look at only those."""

from collections.abc import Collection, Iterable

from ..model import ids
from ..model.findings import Finding
from ..model.words import quote
from .compiling.build import Build


def concerning(names: Collection[str], findings: Iterable[Finding], build: Build) -> list[Finding]:
    """Their own, those about the policy as a whole, and another agent's that go through them."""
    lost_policy = list(build.lost_policy())
    kept = []
    for finding in findings:
        if finding.agent is None:
            # An agent's own entry in the lock has a finding of its own.
            is_about_the_lock = finding.rule == ids.STALE and finding not in lost_policy
            if not is_about_the_lock:
                kept.append(finding)
        elif any(_involves(name, finding) for name in names):
            kept.append(finding)
    return kept


def _involves(name: str, finding: Finding) -> bool:
    # A path starts with the agent and its role.
    return name == finding.agent or name in finding.path[2:] or quote(name) in finding.message
