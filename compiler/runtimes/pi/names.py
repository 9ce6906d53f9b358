"""Tools as Pi spells them."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from ...load.built_in import fixed
from ...model.catalog import Toolbox
from ...resolve.toolbox import mangled

_LONGEST = 64


class Spelling(NamedTuple):
    """Host tools and Cerebro's keep their policy names. Other servers' tools are Pi's native MCP tools."""

    host: frozenset[str]
    cerebro: frozenset[str]
    native: Mapping[str, str]
    policy: Mapping[str, str]

    def spell(self, names: Iterable[str]) -> set[str]:
        return {self.native.get(name, name) for name in names}


def server_prefixes() -> tuple[str, str]:
    """How the names of servers' tools start: Cerebro's, and those of Pi's native MCP servers."""
    return fixed("adapter")["prefix"], fixed("pi")["mcp_prefix"]


def carries_leader_key(name: str) -> bool:
    client = fixed("adapter")["leader_client"]
    return name.startswith(client["prefix"]) and name != client["except"]


def native_name(server: str, tool: str) -> str:
    name = mangled(f"{fixed('pi')['mcp_prefix']}{server}__{tool}")
    if len(name) <= _LONGEST:
        return name
    suffix = hashlib.sha256(f"{server}\0{tool}".encode(errors="replace")).hexdigest()[:8]
    return f"{name[: _LONGEST - 9]}_{suffix}"


@lru_cache(maxsize=4)
def spelling(toolbox: Toolbox) -> Spelling:
    bridged = fixed("adapter")["catalog"]
    tools = toolbox.tools.values()
    native = {
        tool.name: native_name(tool.catalog, tool.local) for tool in tools if tool.on_server and tool.catalog != bridged
    }
    return Spelling(
        host=frozenset(tool.name for tool in tools if not tool.on_server and not tool.gone),
        cerebro=frozenset(tool.name for tool in tools if tool.catalog == bridged and not tool.gone),
        native=native,
        policy={spelt: name for name, spelt in native.items()},
    )
