"""From what a hand-maintained team really has to roles that keep it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..load.built_in import fixed
from ..model.catalog import Toolbox
from ..model.roles import Agent
from ..model.surface import ALLOWLIST, NATIVE_MCP, Names, Surface
from ..model.words import quote
from ..runtimes.oficina.card import tools_flag
from ..runtimes.pi.names import carries_leader_key, server_prefixes, spelling
from ..runtimes.pi.native import entries, native_servers
from ..runtimes.servers import STORES
from .live import Live


class Draft(NamedTuple):
    """A role before it has a name. Agents with equal drafts share one."""

    profile: str
    allow: Names
    groups: tuple[tuple[str, str, Names], ...] = ()


class Adoption(NamedTuple):
    """`dropped` has the reason for each tool that the role leaves out; `extensions` are in no catalog yet."""

    role: Draft
    helper: Draft | None
    dropped: Mapping[str, str]
    extensions: Names


def adopt(agent: Agent, live: Live, surface: Surface, toolbox: Toolbox) -> Adoption:
    pi, adapter = fixed("pi"), fixed("adapter")
    tools = surface.named(surface.callable)
    dropped = {tool: reason for tool in tools if (reason := _leak(tool, surface, toolbox))}
    kept = tools.difference(dropped) | {pi["codemode"]}
    # The launcher adds its tools whatever a role says, so only those of the built-in role are spelt out.
    kept -= surface.added.difference(agent.role.grants)
    groups = _groups(live, surface, tools.difference(dropped) - surface.direct - spelling(toolbox).cerebro)
    grouped = frozenset().union(*(members for _, _, members in groups))
    allow = kept - grouped - ({adapter["activator"]} if groups else set())
    helper = None
    if surface.helper is not None:
        forbidden = fixed("launcher")["helper_forbidden"] if agent.runtime == "oficina" else ()
        held = kept | grouped
        within = surface.named(surface.helper) & (held.union(tools_flag(held)) if surface.added else held)
        within = within.difference(forbidden) or frozenset([adapter["identity_tool"]])
        fits = len(within.intersection(adapter["core"][agent.role.profile])) <= len(adapter["core"]["subagente"])
        helper = Draft("subagente" if fits else agent.role.profile, within)
    extensions = (kept | grouped).difference(toolbox.tools)
    return Adoption(Draft(agent.role.profile, allow, groups), helper, dropped, extensions)


def caveats(agent: Agent, live: Live, surface: Surface, toolbox: Toolbox) -> Iterator[str]:
    """What may change that no list of tools can show."""
    name = quote(agent.name)
    if ALLOWLIST not in live.files:
        yield f"{name} had no allowlist: it will lose any extension's tool that no catalog and none of its files names"
    for server in native_servers(entries(live.files.get(NATIVE_MCP)), toolbox).uncatalogued:
        yield f"{name} will lose server {quote(server)}, which no catalog classifies; see `amac catalog import`"
    for server in surface.servers:
        yield f"{name} will start {quote(server)} as its catalog says; copy any old store to `{STORES}/{agent.name}/`"


def _leak(name: str, surface: Surface, toolbox: Toolbox) -> str | None:
    """Why a reachable tool cannot be in the role."""
    tool = toolbox.tools.get(name)
    if tool and tool.privileged:
        return f"a leak closed: access class `{tool.access}`; to keep it, list it under `privileged`"
    if carries_leader_key(name):
        return "a leak closed: it carries the leader's key"
    if tool is None and name.startswith(server_prefixes()):
        return "a leak closed: no catalog classifies it; see `amac catalog import`"
    if tool is None and (name != name.lower() or not name.isidentifier() or name[0] == "_" or name == "none"):
        return "no tool can have that name"
    if surface.added and fixed("launcher")["gate_forbidden"] in name:
        return "the launcher's gate forbids it"
    return None


def _groups(live: Live, surface: Surface, optional: Iterable[str]) -> tuple[tuple[str, str, Names], ...]:
    catalog = live.herramientas()
    if catalog is None:
        return ()
    reserved = (fixed("adapter")["server_group"], fixed("launcher")["group"])
    groups = []
    for name, members in sorted(catalog.groups.items()):
        tools = members.intersection(optional) - (surface.added if name in reserved else frozenset())
        if tools:
            groups.append((f"{name}-tools" if name in reserved else name, catalog.lines[name], tools))
    return tuple(groups)
