"""Every granted tool, and every tool that a skill or the launcher's gate needs, can be called."""

from collections.abc import Iterator, Sequence

from ...load.built_in import fixed
from ...model.roles import Rule
from ...model.surface import HELPER, HERRAMIENTAS, SKILLS
from ...model.words import listing, quote
from ..case import Breach, Case
from ..graph import Graph


def check(case: Case, graph: Graph, rules: Sequence[Rule]) -> Iterator[Breach]:
    role, surface = case.role, case.surface
    callable_tools = surface.named(surface.callable)
    for tool in sorted(role.grants.keys() - callable_tools):
        grant = role.grants[tool]
        cause, help = _cause(case, tool)
        yield Breach(
            f"is granted {quote(tool)}, but cannot call it: {cause}",
            help,
            tool,
            at=None if grant.built_in else grant.at,
            path=(role.name, tool),
            dated=tool not in case.held,
        )
    if case.helper:
        for tool in sorted(case.helper.grants.keys() - case.helped):
            message = f"has a helper that lacks {quote(tool)}"
            yield Breach(message, "compile, then apply", tool, file=HELPER, dated=True)

    pinned = set(surface.needs)
    wanted = {(tool, skill.name) for skill in role.skills.values() for tool in skill.needs}
    missing: dict[str, list[str]] = {}
    for tool, skill in sorted(pinned | wanted):
        if tool not in callable_tools:
            missing.setdefault(tool, []).append(skill)
    for tool, skills in missing.items():
        yield Breach(
            f"cannot call {quote(tool)}, which skill {listing(skills, 1)} needs",
            f"allow {quote(tool)}, or drop the skill",
            tool,
            at=role.skills[skills[0]].at if skills[0] in role.skills else None,
            file=SKILLS,
            path=(role.name, skills[0], tool),
            dated=not any((tool, skill) in pinned for skill in skills),
        )
    if role.skills and case.runtime != "mcp" and surface.direct.isdisjoint(fixed("pi")["skill_readers"]):
        message = "has skills that Pi would not show it: that takes `read` or `bash`"
        yield Breach(message, "allow `read`", at=role.skills[min(role.skills)].at, severity="warning")


def _cause(case: Case, tool: str) -> tuple[str, str]:
    launcher, surface = fixed("launcher"), case.surface
    office = case.runtime == "oficina"
    if office and tool in launcher["added_with_shell"] and tool not in surface.added:
        return ("the launcher removes it from an office without `bash`", "allow `bash` too, or remove the grant")
    if tool not in case.held:
        return f"`{case.main_file}` leaves it out", "run `amac compile`"
    if tool in launcher["leader_only" if office else "office_only"]:
        return (f"pi-oficinas registers it for {'the leader' if office else 'offices'} only", "remove or deny it")
    if tool in surface.named(surface.hidden):
        return "it is hidden", "remove the grant"
    if any(tool in group.tools for group in case.role.groups.values()):
        return "nothing can switch its group on", f"do not deny `{fixed('adapter')['activator']}`"
    return f"it is neither direct, on demand nor in a group of `{HERRAMIENTAS}`", "run `amac compile`"
