"""Every granted tool, and every tool that a skill needs, can be called."""

from collections import defaultdict
from collections.abc import Iterator

from ...model import ids
from ...model.findings import Finding, editable, in_artifact
from ...model.surface import SKILLS, Cause
from ...model.words import listing, quote
from ..graph import Graph
from ..subjects import Peers


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    yield from _grants(peers)
    yield from _skill_needs(peers)


def _grants(peers: Peers) -> Iterator[Finding]:
    role, surface = peers.role, peers.surface
    for tool in sorted(role.grants.keys() - surface.callable_tools - surface.spared):
        cause = surface.causes.get(tool)
        if cause is None:
            reason = f"`{peers.file}` leaves it out"
            cause = Cause(reason=reason, help="run `amac compile`")
        yield Finding(
            rule=ids.UNREACHABLE,
            message=f"is granted {quote(tool)}, but cannot call it: {cause.reason}",
            at=role.grants[tool].at,
            help=cause.help,
            tool=tool,
            path=(role.name, tool),
        )


def _skill_needs(peers: Peers) -> Iterator[Finding]:
    """Checks the needs of the role's skills, and of those that the artifact pins."""
    role, surface = peers.role, peers.surface
    needs = set(surface.needs)
    for skill in role.skills.values():
        needs.update((tool, skill.name) for tool in skill.needs)
    skills_needing = defaultdict(list)
    for tool, name in sorted(needs):
        if tool not in surface.callable_tools:
            skills_needing[tool].append(name)

    for tool, names in skills_needing.items():
        listed = role.skills.get(names[0])
        yield Finding(
            rule=ids.UNREACHABLE,
            message=f"cannot call {quote(tool)}, which skill {listing(names, 1)} needs",
            at=editable(listed.at if listed else None) or in_artifact(SKILLS),
            help=f"allow {quote(tool)}, or drop the skill",
            tool=tool,
            path=(role.name, names[0], tool),
        )
