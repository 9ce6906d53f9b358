"""How Pi and the adapter name tools.

Host tools and Cerebro's keep their policy names. Other servers' tools are Pi's native MCP tools.
"""

import hashlib
from functools import lru_cache

from ...catalog.toolbox import mangled
from ...model.catalog import Tool, Toolbox
from ...model.surface import Names
from .facts import ADAPTER, PI

_LONGEST = 64
SERVER_PREFIXES = (ADAPTER.prefix, PI.mcp_prefix)


def is_native(tool: Tool) -> bool:
    return tool.on_server and tool.catalog != ADAPTER.catalog


def native_name(server: str, tool: str) -> str:
    name = mangled(f"{PI.mcp_prefix}{server}__{tool}")
    if len(name) <= _LONGEST:
        return name
    suffix = hashlib.sha256(f"{server}\0{tool}".encode(errors="replace")).hexdigest()[:8]
    return f"{name[: _LONGEST - 9]}_{suffix}"


def carries_leader_key(name: str) -> bool:
    return name.startswith(ADAPTER.leader_client_prefix) and name != ADAPTER.leader_client_exception


@lru_cache(maxsize=4)
def host_tools(toolbox: Toolbox) -> Names:
    tools = toolbox.tools.values()
    return frozenset(tool.name for tool in tools if not tool.on_server and not tool.gone)


@lru_cache(maxsize=4)
def cerebro_tools(toolbox: Toolbox) -> Names:
    tools = toolbox.catalogs[ADAPTER.catalog].tools.values()
    return frozenset(tool.name for tool in tools if not tool.gone)
