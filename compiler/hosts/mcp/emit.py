"""Writes gateway.json."""

from functools import lru_cache
from typing import Any

import msgspec

from ...model.catalog import EFFECTS, Toolbox
from ...model.roles import Agent, Role
from ...model.server import STORE, uses
from ...model.surface import Files
from ..emit import own_server, store_path
from ..pi.facts import ADAPTER
from ..terms_emit import terms_json
from .facts import GATEWAY


def emit(agent: Agent, toolbox: Toolbox) -> Files:
    catalogs, tools = _tools(agent.role, toolbox)
    servers = {}
    for name in catalogs:
        server = toolbox.catalogs[name].server or {}
        servers[name] = own_server(agent, name, server)
        if uses(server, STORE):
            servers[name]["store"] = store_path(agent, name)
        if pin := toolbox.catalogs[name].instructions_digest:
            servers[name]["instructions_digest"] = pin
    content = msgspec.json.encode({"format_version": 1, "servers": servers, **tools})
    return {GATEWAY: msgspec.json.format(content, indent=2) + b"\n"}


@lru_cache(maxsize=256)
def _tools(role: Role, toolbox: Toolbox) -> tuple[list[str], dict[str, Any]]:
    """The catalogs that the role uses, and the keys of the file that all its agents share."""
    # A built-in profile has the same direct tools of Cerebro on every runtime.
    direct = {*role.direct, *ADAPTER.core.get(role.profile, ())}
    destinations: dict[str, dict[str, Any]] = {}
    for name in sorted(role.grants):
        tool = toolbox.tools[name]
        destinations[name] = {"server": tool.catalog, "name": tool.local, "digest": tool.digest}
        if tool.marks:
            destinations[name]["marks"] = sorted(tool.marks)
        if places := {kind: names for kind, names in tool.places.items() if names}:
            destinations[name] |= places | {"effect": max(tool.effects, key=EFFECTS.index)}
        if name in role.tools_with_terms:
            destinations[name] |= terms_json(role.terms(name, toolbox))
    tools = {
        "direct": [name for name in destinations if name in direct],
        "on_demand": [name for name in destinations if name not in direct],
        "tools": msgspec.Raw(msgspec.json.encode(destinations)),
    }
    return list(role.by_server(toolbox)), tools
