"""Where a surface falls short of its role, in ways that only Pi and the adapter can tell."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...catalog.toolbox import mangled
from ...model import ids
from ...model.findings import Finding, in_artifact
from ...model.roles import LEADER_PROFILE, Agent, Role
from ...model.surface import Cause, Surface
from ...model.words import listing, quote
from .facts import ADAPTER, FLAG, HERRAMIENTAS, LAUNCHER, PI, PROMPT, SETTINGS, TOOL_CACHE
from .team import OFFICE_RUNTIME

GONE = Cause(
    reason="Cerebro no longer lists it",
    help=f"restore it on the server, or take it out of the policy; the list is in `{TOOL_CACHE}`",
)


def judged(surface: Surface, agent: Agent, pi_names_tools: bool = False) -> Surface:
    """The surface with its `shortfalls` and `causes` filled in.

    `pi_names_tools` says that Pi itself tells the model of Cerebro's optional tools.
    """
    causes = {}
    for tool in agent.role.grants.keys() - surface.callable_tools:
        if cause := _why_not_callable(tool, agent, surface):
            causes[tool] = cause
    shortfalls = (
        *_shortfalls(agent.role, surface),
        *_listing_findings(agent.role, surface, pi_names_tools),
        *_stranded(agent.helper, surface),
    )
    if not causes and not shortfalls:
        return surface
    return replace(surface, shortfalls=shortfalls, causes=causes)


def _shortfalls(role: Role, surface: Surface) -> Iterator[Finding]:
    if surface.profile == LEADER_PROFILE and role.profile != LEADER_PROFILE:
        message = f"claims `perfil: {LEADER_PROFILE}`, which raises its cap and hides nothing"
        help = f"its profile is {quote(role.profile)}: say so in the flag"
        yield Finding(rule=ids.CAP, message=message, at=in_artifact(FLAG), help=help)
    if role.skills and surface.direct.isdisjoint(PI.skill_readers):
        message = "has skills that Pi would not show it: that takes `read` or `bash`"
        at = role.skills[min(role.skills)].at
        yield Finding(
            rule=ids.UNREACHABLE, message=message, at=at, help="allow `read`", severity="warning"
        )


def _stranded(role: Role | None, surface: Surface) -> Iterator[Finding]:
    """Findings for tools that a helper is granted, and has no way to call."""
    if role is None or surface.helper is None:
        return
    for tool, lacking in sorted(surface.helper.stranded):
        if tool in role.grants:
            yield Finding(
                rule=ids.UNREACHABLE,
                message=f"has a helper that is granted {quote(tool)}, but cannot call it: "
                f"the tool is not direct, and the helper lacks `{lacking}`",
                at=role.grants[tool].at,
                help=f"allow `{lacking}` in role {quote(role.name)}, or remove the grant",
                tool=tool,
            )


def _listing_findings(role: Role, surface: Surface, pi_names_tools: bool) -> Iterator[Finding]:
    """Warnings where `listing_tokens` is not kept. That costs tokens, and opens nothing."""
    if role.listing_tokens is None or PI.codemode not in surface.direct:
        return
    most, found = role.listing_tokens.most, surface.listing_tokens
    told = set(re.findall(r"\w+", surface.prompt))
    if pi_names_tools:
        told.update(mangled(name) for name in surface.on_demand if name.startswith(ADAPTER.prefix))
    untold = [name for name in surface.on_demand if mangled(name) not in told]
    if found is None or found > most:
        budget = "no `codemode.inlineBudget`"
        if found is not None:
            budget = f"a `codemode.inlineBudget` of {found:,}"
        message, file = f"has {budget}, and its `listing_tokens` is {most:,}", SETTINGS
    elif untold:
        message, file = f"is not told the names of {listing(untold, 3)}", PROMPT
    else:
        return
    yield Finding(
        rule=ids.LISTING,
        message=message,
        at=in_artifact(file),
        help="run `amac apply`",
        severity="warning",
    )


def _why_not_callable(tool: str, agent: Agent, surface: Surface) -> Cause | None:
    """None if the tool is simply not in the allowlist."""
    is_an_office = agent.runtime == OFFICE_RUNTIME
    if is_an_office and tool in LAUNCHER.added_with_shell and tool not in surface.added:
        reason = f"the launcher removes it from an office without `{LAUNCHER.shell}`"
        return Cause(reason=reason, help=f"allow `{LAUNCHER.shell}` too, or remove the grant")
    if tool not in surface.held:
        return None
    if tool in (LAUNCHER.leader_only if is_an_office else LAUNCHER.office_only):
        whom = "the leader" if is_an_office else "offices"
        return Cause(reason=f"pi-oficinas registers it for {whom} only", help="remove or deny it")
    if tool in surface.gone:
        return GONE
    if tool in surface.tools_named(surface.hidden):
        return Cause(reason="it is hidden", help="remove the grant")
    if any(tool in group.tools for group in agent.role.groups.values()):
        help = f"do not deny `{ADAPTER.activator}`"
        return Cause(reason="nothing can switch its group on", help=help)
    reason = f"it is neither direct, on demand nor in a group of `{HERRAMIENTAS}`"
    return Cause(reason=reason, help="run `amac compile`")
