"""hosts.json: the settings that make each host deny its own tools, or ask about them."""

from collections.abc import Iterator
from typing import Any

from ...model.roles import Agent, Role
from ...model.server import rewritten
from ...model.surface import Files
from ..emit import json_bytes
from .facts import HOSTS, TOOL, Host, Switch, hosts


def emit_hosts(agent: Agent) -> Files:
    """Nothing, if the role leaves the hosts' own tools as they are."""
    written = {}
    for name in sorted(hosts().keys() & set(agent.hosts)):
        settings: list[dict[str, Any]] = []
        for setting in _settings(agent.role, hosts()[name]):
            if setting not in settings:
                settings.append(setting)
        if settings:
            written[name] = settings
    if not written:
        return {}
    return {HOSTS: json_bytes({"format_version": 1, "hosts": written})}


def _settings(role: Role, host: Host) -> Iterator[dict[str, Any]]:
    for statements, switches in ((role.denies, host.deny), (role.asks, host.ask)):
        for switch in switches:
            for kind in switch.kinds:
                if f"host/{kind}" in statements:
                    yield from (_setting(switch, tool) for tool in host.tools[kind])


def _setting(switch: Switch, tool: str) -> dict[str, Any]:
    place = {"file": switch.file, "key": switch.key.split(" ")}
    if switch.item is None:
        return place | {"value": switch.value}
    return place | {"item": rewritten(switch.item, lambda text: text.replace(TOOL, tool))}
