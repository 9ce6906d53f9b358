"""gateway.json."""

from ...load.built_in import fixed
from ...model.catalog import Toolbox
from ...model.roles import Agent
from ...model.surface import GATEWAY
from ..json_bytes import json_bytes
from ..servers import for_gateway
from ..unenforceable import by_server


def emit(agent: Agent, toolbox: Toolbox) -> dict[str, bytes]:
    role = agent.role
    tools = [toolbox.tools[name] for name in sorted(role.grants)]
    direct = {*role.direct, *fixed("adapter")["core"].get(role.profile, ())}
    servers = {name: toolbox.catalogs[name].server or {} for name in by_server(role, toolbox)}
    gateway = {
        "format_version": 1,
        "servers": {name: for_gateway(name, server, agent) for name, server in servers.items()},
        "direct": [tool.name for tool in tools if tool.name in direct],
        "on_demand": [tool.name for tool in tools if tool.name not in direct],
        "tools": {tool.name: {"server": tool.catalog, "name": tool.local, "digest": tool.digest} for tool in tools},
    }
    return {GATEWAY: json_bytes(gateway)}
