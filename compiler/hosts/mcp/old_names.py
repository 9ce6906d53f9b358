"""The user's rules and hooks for a gateway that served all servers, which its tools' new names escape."""

from collections.abc import Iterator, Sequence

from ...enforce.plan import GatewayPlan
from ...model import ids
from ...model.findings import Finding
from ...model.permissions import Decision, Permissions, ServerEntry
from ...model.words import listing, quote
from .facts import CALL_TOOL
from .host_config import tools_under
from .installed import InstalledHost, location_of
from .named_tools import hooked_tools
from .places import Place, whole_gateway

_DECISIONS: Sequence[Decision] = ("deny", "ask")


def lost_rules(
    host: InstalledHost, places: Sequence[Place], after: Permissions, plan: GatewayPlan
) -> Iterator[Finding]:
    """An error if a tool is held back under its old name, and would not be under its new one."""
    old = whole_gateway(host)
    if old is None:
        return
    old_names = {name: {name} for name in plan.tools.direct}
    old_names |= {name: {CALL_TOOL} for name in plan.tools.on_demand}
    held_before = _held(host, old, host.permissions, {CALL_TOOL, *plan.tools.direct})
    lost = []
    for place in places:
        entry = ServerEntry(name=place.name, settings={})
        tools = {n: d.name for n, d in plan.tools.destinations.items() if d.server == place.server}
        held = _held(host, entry, after, set(tools.values()))
        for name, local in tools.items():
            is_asked = plan.tools.destinations[name].ask
            if old_names[name] & held_before and local not in held and not is_asked:
                lost.append(host.fit.tool_name.format(server=place.name, tool=local))
    if lost:
        yield Finding(
            rule=ids.HOST_SETTINGS,
            message=f"has a rule or hook of {host.name} for server {quote(old.name)}, which would "
            f"miss {listing(lost, 5)} once each server has its own entry",
            at=location_of(old),
            help="make it name those too, or put them under `deny` or `ask` in the role",
        )


def _held(
    host: InstalledHost, entry: ServerEntry, permissions: Permissions, tools: set[str]
) -> set[str]:
    held = hooked_tools(host.name, host.folder, entry.name, tools)
    return held.union(*(tools_under(each, entry, permissions, tools) for each in _DECISIONS))
