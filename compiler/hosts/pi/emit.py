"""A Pi agent's files."""

from collections.abc import Iterable
from typing import Any

from ...catalog.toolbox import mangled
from ...model.catalog import Toolbox
from ...model.roles import Agent, Role
from ...model.server import SECTIONS, VARIABLE, Server, hands_on
from ..emit import json_bytes, own_server
from .facts import (
    ADAPTER,
    ALLOWLIST,
    FLAG,
    HELPER,
    HERRAMIENTAS,
    LAUNCHER,
    NATIVE_MCP,
    PI,
    PROMPT,
    SETTINGS,
    TRADITIONAL,
)
from .names import cerebro_tools, host_tools, is_native, native_name

_SERVER_LINE = (
    "More Cerebro tools. Call them through codemode; activating them costs the prompt cache"
)
_PROMPT_LINE = "In codemode, call these as `await tools.NAME(args)`; `await describeTool(NAME)` gives the args: "
_LAUNCHER_LINE = "Web, helpers and the other tools that every office is given"


def emit(agent: Agent, toolbox: Toolbox) -> dict[str, bytes]:
    allowed = spelt(agent.role.grants, toolbox) | {PI.mcp_stopper}
    files = adapter_files(agent, toolbox, allowed)
    if servers := _native_servers(agent, toolbox):
        files[NATIVE_MCP] = json_bytes({"mcpServers": servers})
    return files


def spelt(names: Iterable[str], toolbox: Toolbox) -> set[str]:
    """Pi's names for some of the policy's."""
    found = set()
    for name in names:
        tool = toolbox.tools[name]
        found.add(native_name(tool.catalog, tool.local) if is_native(tool) else name)
    return found


def adapter_files(
    agent: Agent, toolbox: Toolbox, allowed: set[str], always_in_base: Iterable[str] = ()
) -> dict[str, bytes]:
    """The part that an office shares. `allowed` is the whole allowlist."""
    role = agent.role
    if agent.mode == TRADITIONAL:
        core = allowed & cerebro_tools(toolbox)
    else:
        core = allowed.intersection(ADAPTER.core.get(role.profile, ()))
    herramientas = _herramientas(role, toolbox, allowed, core, always_in_base)
    files = {ALLOWLIST: _line(allowed)}
    if agent.mode == TRADITIONAL:
        herramientas["base"] = [name for name in herramientas["base"] if name in allowed]
    else:
        files[FLAG] = json_bytes({"mode": "ama", "perfil": role.profile})
    files[HERRAMIENTAS] = json_bytes(herramientas)
    if agent.helper:
        files[HELPER] = _line(spelt(agent.helper.grants, toolbox))
    if role.listing_tokens:
        files[SETTINGS] = json_bytes({"codemode": {"inlineBudget": role.listing_tokens.most}})
        if optional := _optional_tools(role, toolbox, allowed) - core:
            files[PROMPT] = _names_for_the_model(optional)
    return files


def _optional_tools(role: Role, toolbox: Toolbox, allowed: set[str]) -> set[str]:
    native = [name for name in role.grants if is_native(toolbox.tools[name])]
    on_demand = spelt(set(native).difference(role.direct), toolbox)
    return on_demand | (allowed & cerebro_tools(toolbox))


def _names_for_the_model(tools: Iterable[str]) -> bytes:
    """Pi 1.4 does not name a tool that it has no budget to list. It is paid for in every request."""
    names = ", ".join(sorted(map(mangled, tools)))
    return f"{_PROMPT_LINE}{names}\n".encode()


def _herramientas(
    role: Role, toolbox: Toolbox, allowed: set[str], core: set[str], always_in_base: Iterable[str]
) -> dict[str, Any]:
    host = (allowed & host_tools(toolbox)) - {ADAPTER.activator}
    grouped = set().union(*(group.tools for group in role.groups.values()))
    direct_native = [name for name in role.direct if is_native(toolbox.tools[name])]

    base = host.intersection(role.grants) - grouped
    base |= core | spelt(direct_native, toolbox) | {PI.codemode, *always_in_base}

    groups = {}
    for name, group in role.groups.items():
        groups[name] = _group(group.line, group.tools)
    groups[ADAPTER.server_group] = _group(_SERVER_LINE, (allowed & cerebro_tools(toolbox)) - core)
    groups[LAUNCHER.group] = _group(_LAUNCHER_LINE, host - base - grouped)
    with_tools = {name: groups[name] for name in sorted(groups) if groups[name]["tools"]}
    return {"base": sorted(base), "grupos": with_tools}


def _group(line: str, tools: Iterable[str]) -> dict[str, Any]:
    return {"linea": line, "tools": sorted(tools)}


def _line(names: Iterable[str]) -> bytes:
    return (",".join(sorted(names)) + "\n").encode()


def _native_servers(agent: Agent, toolbox: Toolbox) -> dict[str, Any]:
    entries = {}
    for name, tools in agent.role.by_server(toolbox).items():
        server = toolbox.catalogs[name].server
        if server is None or name == ADAPTER.catalog:
            continue
        exposures = {}
        for tool in tools:
            exposure = "direct" if tool in agent.role.direct else "codemode"
            exposures[toolbox.tools[tool].local] = exposure
        entries[name] = {
            **_entry(agent, name, server),
            "exposure": "hidden",
            "toolExposure": exposures,
        }
    return entries


def _entry(agent: Agent, catalog: str, server: Server) -> Server:
    """Pi has no `${X:-}`, and needs none: its servers inherit every variable."""
    entry = own_server(agent, catalog, server)
    for section in entry.keys() & SECTIONS:
        settings = entry[section].items()
        entry[section] = {
            name: _escaped(text) for name, text in settings if not hands_on(name, text)
        }
    return entry


def _escaped(text: str) -> str:
    """To Pi, `$NAME` is a variable and a leading `!` runs a command. Both must stay text."""
    escaped, end = "", 0
    for variable in VARIABLE.finditer(text):
        escaped += text[end : variable.start()].replace("$", "$$") + variable[0]
        end = variable.end()
    escaped += text[end:].replace("$", "$$")
    if escaped.startswith("!"):
        return "$" + escaped
    return escaped
