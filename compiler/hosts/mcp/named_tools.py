"""The tools of a server that a host's rules or hooks name. Behind `call_tool`, those would miss them."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from ...enforce.plan import GatewayPlan
from ...model import ids
from ...model.findings import Finding
from ...model.permissions import Permissions, ServerEntry
from ...model.words import listing
from .coding_hosts import host_named
from .disks import RealDisk
from .facts import CALL_TOOL
from .fit import fit_of
from .gateway_line import gateway_line
from .host_config import tools_under
from .installed import InstalledHost, location_of
from .reading import Reader

_ANY_TOOL = ("", "*", ".*")


def named_by_host(host: str, folder: Path, server: str, tools: Collection[str]) -> set[str]:
    """`server` is a catalog's name, and `tools` are its own names. Unreadable files may name all."""
    permissions = host_named(host).read(folder, RealDisk())
    if permissions.unreadable:
        return set(tools)
    entries = [each for each in permissions.servers if _serves(each, server)]
    return {tool for each in entries for tool in _named(host, folder, each, permissions, tools)}


def withheld_findings(host: InstalledHost, plan: GatewayPlan) -> Iterator[Finding]:
    """Warns of the on-demand tools that the gateway will not run, though the host does not deny them."""
    for entry in () if host.fit.defers else host.gateways():
        on_demand = (plan.tools.destinations[name] for name in plan.tools.on_demand)
        tools = [each.name for each in on_demand if _serves(entry, each.server)]
        named = _named(host.name, host.folder, entry, host.permissions, tools)
        if named := named - tools_under("deny", entry, host.permissions, tools):
            yield Finding(
                rule=ids.HOST_SETTINGS,
                message=f"cannot call {listing(named, 5)} on {host.name}: a rule or hook names "
                f"each, and would miss it behind `{CALL_TOOL}`",
                at=location_of(entry),
                help="move them from `allow` to `direct`",
                severity="warning",
            )


def _named(
    host: str, folder: Path, entry: ServerEntry, permissions: Permissions, tools: Collection[str]
) -> set[str]:
    denied = tools_under("deny", entry, permissions, tools)
    asked = tools_under("ask", entry, permissions, tools)
    return denied | asked | hooked_tools(host, folder, entry.name, tools)


def hooked_tools(host: str, folder: Path, entry_name: str, tools: Collection[str]) -> set[str]:
    matchers = list(_hook_matchers(host, folder)) if tools else []
    spelt = {tool: fit_of(host).tool_name.format(server=entry_name, tool=tool) for tool in tools}
    return {tool for tool in tools if any(_matches(each, spelt[tool]) for each in matchers)}


def _serves(entry: ServerEntry, server: str) -> bool:
    line = gateway_line(entry)
    return line is not None and line.server == server


def _hook_matchers(host: str, folder: Path) -> Iterator[str]:
    """Those of the user's hooks. One that takes every call still sees each call of `call_tool`."""
    places = [each for each in host_named(host).config_files(folder) if ".json" in each.pattern]
    for config in Reader(RealDisk(), ()).load_from(places):
        events = config.get("hooks")
        for event in events if isinstance(events, dict) else ():
            for hook in config.items("hooks", event):
                matcher = hook.get("matcher") if isinstance(hook, dict) else None
                is_guard = re.search(r"amac\W+guard\b", str(hook))
                if isinstance(matcher, str) and matcher not in _ANY_TOOL and not is_guard:
                    yield matcher


def _matches(matcher: str, tool: str) -> bool:
    try:
        return re.search(matcher, tool) is not None
    except re.error:
        return True
