"""gateway.json."""

from functools import lru_cache

from ...load.built_in import fixed
from ...model.catalog import Toolbox
from ...model.roles import Agent, Role
from ...model.surface import GATEWAY
from ..json_bytes import json_bytes
from ..servers import for_gateway
from ..unenforceable import by_server


def emit(agent: Agent, toolbox: Toolbox) -> dict[str, bytes]:
    """The servers are the agent's own. The tools, which are most of the file, are laid out once for its role."""
    catalogs, tools = _tools(agent.role, toolbox)
    servers = {name: for_gateway(name, toolbox.catalogs[name].server or {}, agent) for name in catalogs}
    head = json_bytes({"format_version": 1, "servers": servers})
    return {GATEWAY: head.removesuffix(b"\n}\n") + b"," + tools.removeprefix(b"{")}


@lru_cache(maxsize=256)
def _tools(role: Role, toolbox: Toolbox) -> tuple[list[str], bytes]:
    tools = [toolbox.tools[name] for name in sorted(role.grants)]
    direct = {*role.direct, *fixed("adapter")["core"].get(role.profile, ())}
    part = {
        "direct": [tool.name for tool in tools if tool.name in direct],
        "on_demand": [tool.name for tool in tools if tool.name not in direct],
        "tools": {tool.name: {"server": tool.catalog, "name": tool.local, "digest": tool.digest} for tool in tools},
    }
    return list(by_server(role, toolbox)), json_bytes(part)
