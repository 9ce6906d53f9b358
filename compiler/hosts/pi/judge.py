"""What only Pi and the adapter can tell of a surface under a role."""

import re
from collections.abc import Iterator

from ...catalog.toolbox import mangled
from ...model import ids
from ...model.findings import Finding, in_artifact
from ...model.roles import LEADER_PROFILE, Role
from ...model.surface import Surface
from ...model.words import listing, quote
from ...proof.subjects import Cause, UnknownTool
from .facts import ADAPTER, FLAG, HERRAMIENTAS, PI, PROMPT, SETTINGS, TOOL_CACHE
from .names import SERVER_PREFIXES, carries_leader_key

GONE = Cause(
    reason="Cerebro no longer lists it",
    help=f"restore it on the server, or take it out of the policy; the list is in `{TOOL_CACHE}`",
)


def judge(role: Role, surface: Surface) -> Iterator[Finding]:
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
    yield from _listing_findings(role, surface)


def _listing_findings(role: Role, surface: Surface) -> Iterator[Finding]:
    """They cost tokens or leave the model uninformed, and open nothing."""
    if role.listing_tokens is None:
        return
    most, found = role.listing_tokens.most, surface.listing_tokens
    told = set(re.findall(r"\w+", surface.prompt))
    untold = [name for name in surface.names("on_demand") if mangled(name) not in told]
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
        outdated="other",
    )


def why_not_callable(tool: str, role: Role, surface: Surface) -> Cause:
    """For a tool that is in the allowlist, and that is registered for this kind of member."""
    if tool in surface.gone:
        return GONE
    if tool in surface.tools_named(surface.hidden):
        return Cause(reason="it is hidden", help="remove the grant")
    if any(tool in group.tools for group in role.groups.values()):
        help = f"do not deny `{ADAPTER.activator}`"
        return Cause(reason="nothing can switch its group on", help=help)
    reason = f"it is neither direct, on demand nor in a group of `{HERRAMIENTAS}`"
    return Cause(reason=reason, help="run `amac compile`")


def unknown_tool(name: str) -> UnknownTool:
    if carries_leader_key(name):
        return "leader"
    if name.startswith(SERVER_PREFIXES):
        return "server"
    return "host"
