"""Drafts the roles that keep what a hand-maintained leader or office really has."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...deploy.layout import Body
from ...model.catalog import Toolbox
from ...model.roles import DEFAULT_PROFILE
from ...model.surface import Names, Surface
from ...model.words import quote
from ..base import Live
from ..pi.card import tools_flag
from ..pi.facts import ADAPTER, ALLOWLIST, LAUNCHER, NATIVE_MCP, PI
from ..pi.live import herramientas_of
from ..pi.names import SERVER_PREFIXES, carries_leader_key, cerebro_tools
from ..pi.native import entries, native_servers


class DraftGroup(NamedTuple):
    name: str
    line: str
    tools: Names


class Draft(NamedTuple):
    """A role before it has a name. Agents with equal drafts share one."""

    profile: str
    allow: Names
    groups: tuple[DraftGroup, ...] = ()


class Adoption(NamedTuple):
    """`before` is the surface that was found, and `extensions` its tools that no catalog has.

    `reasons` says why a tool would be lost or gained. `caveats` are changes that no list can show.
    """

    before: Surface
    role: Draft
    helper: Draft | None
    extensions: Names
    reasons: Mapping[str, str]
    caveats: list[str]


def adopt(body: Body, live: Live, office: bool) -> Adoption:
    role, surface, toolbox = body.agent.role, live.surface, body.toolbox
    leaks = {}
    for tool in surface.callable_tools:
        if reason := _why_it_cannot_stay(tool, office, toolbox):
            leaks[tool] = reason
    staying = surface.callable_tools.difference(leaks)

    groups = tuple(_groups(live, staying - surface.direct - cerebro_tools(toolbox)))
    grouped = frozenset().union(*(group.tools for group in groups))
    # The launcher adds its tools whatever a role says, so only the built-in role's are spelt out.
    kept = (staying | {PI.codemode}) - surface.added.difference(role.grants)
    allow = kept - grouped
    if groups:
        allow -= {ADAPTER.activator}
    return Adoption(
        before=surface,
        role=Draft(profile=role.profile, allow=allow, groups=groups),
        helper=_helper(surface, allow, grouped, role.profile, office),
        extensions=(kept | grouped).difference(toolbox.tools),
        reasons=_reasons(surface, office) | leaks,
        caveats=list(_caveats(body, live)),
    )


def _why_it_cannot_stay(name: str, office: bool, toolbox: Toolbox) -> str | None:
    tool = toolbox.tools.get(name)
    if tool and tool.privileged:
        return (
            f"a leak closed: access class `{tool.access}`; to keep it, list it under `privileged`"
        )
    if carries_leader_key(name):
        return "a leak closed: it carries the leader's key"
    if tool is None and name.startswith(SERVER_PREFIXES):
        return "a leak closed: no catalog classifies it; see `amac catalog import`"
    is_a_name = name == name.lower() and name.isidentifier() and name[0] != "_" and name != "none"
    if tool is None and not is_a_name:
        return "no tool can have that name"
    if office and LAUNCHER.gate_forbidden in name:
        return "the launcher's gate forbids it"
    return None


def _reasons(surface: Surface, office: bool) -> dict[str, str]:
    """Why a tool that is no leak may still be gained or lost."""
    reasons = {ADAPTER.activator: "its groups need it"}
    for tool in (*LAUNCHER.always_added, *LAUNCHER.added_with_shell) if office else ():
        if tool in surface.callable_tools:
            reasons[tool] = "the launcher adds it only beside `bash`, which was switched off"
        else:
            reasons[tool] = "the launcher always adds it; "
            reasons[tool] += "the old `herramientas.json` left it switched off"
    reasons[PI.codemode] = "added, because AMA mode needs it"
    return reasons


def _groups(live: Live, optional: Names) -> Iterator[DraftGroup]:
    catalog = herramientas_of(live.files)
    if catalog is None:
        return
    for name, members in sorted(catalog.groups.items()):
        tools, new_name = members & optional, name
        if name in (ADAPTER.server_group, LAUNCHER.group):
            tools -= live.surface.added
            new_name = f"{name}-tools"
        if tools:
            yield DraftGroup(name=new_name, line=catalog.lines[name], tools=tools)


def _helper(
    surface: Surface, allow: Names, grouped: Names, profile: str, office: bool
) -> Draft | None:
    """The card's tools that the parent keeps, and what the helper needs in order to call them."""
    if surface.helper is None:
        return None
    parents_tools = allow | grouped
    if office:
        parents_tools = parents_tools.union(tools_flag(parents_tools))
        parents_tools = parents_tools.difference(LAUNCHER.helper_forbidden)
    tools = surface.helper.tools & parents_tools or frozenset([ADAPTER.identity_tool])
    direct = tools.intersection(ADAPTER.core[profile])
    for tool in tools - direct - {ADAPTER.activator, *LAUNCHER.gate_declared}:
        if tool in surface.tools_named(surface.served):
            tools |= {PI.codemode}
        elif tool not in allow:
            tools |= {ADAPTER.activator}
    if len(direct) <= len(ADAPTER.core[DEFAULT_PROFILE]):
        profile = DEFAULT_PROFILE
    return Draft(profile=profile, allow=tools)


def _caveats(body: Body, live: Live) -> Iterator[str]:
    name = quote(body.agent.name)
    if ALLOWLIST not in live.files:
        yield (
            f"{name} had no allowlist: it will lose any extension's tool "
            "that no catalog and none of its files names"
        )
    for server in native_servers(entries(live.files.get(NATIVE_MCP)), body.toolbox).uncatalogued:
        yield (
            f"{name} will lose server {quote(server)}, which no catalog classifies; "
            "see `amac catalog import`"
        )
    for kept in live.surface.servers:
        yield (
            f"{name} will start {quote(kept.catalog or kept.name)} as its catalog says; "
            f"`amac memory import {body.agent.name}` brings an old agentmemory store along"
        )
