"""A Pi agent's files."""

from collections.abc import Iterable
from typing import Any

from ...load.built_in import fixed
from ...model.catalog import Toolbox
from ...model.roles import Agent
from ...model.surface import ALLOWLIST, FLAG, HELPER, HERRAMIENTAS, NATIVE_MCP
from ..json_bytes import json_bytes
from ..servers import for_pi
from ..unenforceable import by_server
from .names import spelling

_SERVER_LINE = "More Cerebro tools. Call them through codemode; activating them costs the prompt cache"
_LAUNCHER_LINE = "Web, helpers and the other tools that every office is given"


def emit(agent: Agent, toolbox: Toolbox) -> dict[str, bytes]:
    names = spelling(toolbox).spell(agent.role.grants) | {fixed("pi")["mcp_stopper"]}
    files = adapter_files(agent, toolbox, names)
    if servers := _native_servers(agent, toolbox):
        files[NATIVE_MCP] = json_bytes({"mcpServers": servers})
    return files


def adapter_files(agent: Agent, toolbox: Toolbox, allowed: set[str], always: Iterable[str] = ()) -> dict[str, bytes]:
    """The part that an office shares. `allowed` is the whole allowlist; `always` must be in the base."""
    role, known, adapter = agent.role, spelling(toolbox), fixed("adapter")
    host = (allowed & known.host) - {adapter["activator"]}
    core = allowed.intersection(adapter["core"].get(role.profile, ()))
    grouped = set().union(*(group.tools for group in role.groups.values()))
    base = (host.intersection(role.grants) - grouped) | core | {fixed("pi")["codemode"], *always}
    base |= known.spell(name for name in role.direct if name in known.native)
    groups: dict[str, tuple[str, Iterable[str]]] = {name: group[:2] for name, group in role.groups.items()}
    groups[adapter["server_group"]] = (_SERVER_LINE, (allowed & known.cerebro) - core)
    groups[fixed("launcher")["group"]] = (_LAUNCHER_LINE, host - base - grouped)
    catalog = {
        "base": sorted(base),
        "grupos": {
            name: {"linea": line, "tools": sorted(tools)} for name, (line, tools) in sorted(groups.items()) if tools
        },
    }
    files = {
        HERRAMIENTAS: json_bytes(catalog),
        FLAG: json_bytes({"mode": "ama", "perfil": role.profile}),
        ALLOWLIST: _line(allowed),
    }
    if agent.helper:
        files[HELPER] = _line(known.spell(agent.helper.grants))
    return files


def _line(names: Iterable[str]) -> bytes:
    return (",".join(sorted(names)) + "\n").encode()


def _native_servers(agent: Agent, toolbox: Toolbox) -> dict[str, Any]:
    entries = {}
    for name, tools in by_server(agent.role, toolbox).items():
        server = toolbox.catalogs[name].server
        if server and name != fixed("adapter")["catalog"]:
            exposures = {
                toolbox.tools[tool].local: "direct" if tool in agent.role.direct else "codemode" for tool in tools
            }
            entries[name] = {**for_pi(name, server, agent), "exposure": "hidden", "toolExposure": exposures}
    return entries
