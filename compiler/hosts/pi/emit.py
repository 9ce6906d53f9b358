"""Writes a Pi agent's artifact.

The names and lists here are the writer's own. The reader has its own in `facts.py` and `names.py`,
so a mistake in either fails the proof.
"""

import hashlib
from collections.abc import Iterable
from typing import Any

from ...catalog.toolbox import mangled
from ...model.catalog import Tool, Toolbox
from ...model.roles import Agent
from ...model.server import SECTIONS, VARIABLE, Server, hands_on
from ..emit import json_bytes, own_server

# The Cerebro tools that are direct in AMA mode, for each profile.
_EVERYONES_CORE = {
    *("cb_whoami", "cb_correspondencia_resumen", "cb_vault_read"),
    *("cb_task_get", "cb_task_comment", "cb_task_submit", "cb_memory_add", "cb_memory_search"),
}
_LEADERS_CORE = {
    *("cb_correspondencia_leer", "cb_correspondencia_ok"),
    *("cb_task_activity", "cb_task_create", "cb_task_update", "cb_task_review"),
}
_CORE = {"subagente": _EVERYONES_CORE, "lider": _EVERYONES_CORE | _LEADERS_CORE}

_CEREBRO_LINE = (
    "More Cerebro tools. Call them through codemode; activating them costs the prompt cache"
)
_LAUNCHER_LINE = "Web, helpers and the other tools that every office is given"
# Pi 1.4 does not name a tool that it has no budget to list, so this line does.
_PROMPT_LINE = "In codemode, call these as `await tools.NAME(args)`; `await describeTool(NAME)` gives the args: "


def emit(agent: Agent, toolbox: Toolbox) -> dict[str, bytes]:
    # Without some `mcp__` entry, every native tool gets past the allowlist.
    allowed = spelt(agent.role.grants, toolbox) | {"mcp__none"}
    files = adapter_files(agent, toolbox, allowed)
    if servers := _native_servers(agent, toolbox):
        files["mcp.json"] = json_bytes({"mcpServers": servers})
    return files


def spelt(names: Iterable[str], toolbox: Toolbox) -> set[str]:
    """Pi's names for some of the policy's."""
    tools = (toolbox.tools[name] for name in names)
    return {_native_name(tool) if _is_native(tool) else tool.name for tool in tools}


def _is_native(tool: Tool) -> bool:
    return tool.on_server and tool.catalog != "cerebro"


def _native_name(tool: Tool) -> str:
    name = mangled(f"mcp__{tool.catalog}__{tool.local}")
    if len(name) > 64:
        digest = hashlib.sha256(f"{tool.catalog}\0{tool.local}".encode(errors="replace"))
        return f"{name[:55]}_{digest.hexdigest()[:8]}"
    return name


def adapter_files(
    agent: Agent, toolbox: Toolbox, allowed: set[str], always_in_base: Iterable[str] = ()
) -> dict[str, bytes]:
    """The files that an office has too. `allowed` is the whole allowlist."""
    role = agent.role
    present = [toolbox.tools[name] for name in allowed & toolbox.tools.keys()]
    present = [tool for tool in present if not tool.gone]
    host = {tool.name for tool in present if not tool.on_server} - {"herramientas_activar"}
    cerebro = {tool.name for tool in present if tool.catalog == "cerebro"}
    native = {name for name in role.grants if _is_native(toolbox.tools[name])}
    direct_native = {name for name in role.direct if _is_native(toolbox.tools[name])}
    grouped = set().union(*(group.tools for group in role.groups.values()))

    files = {"allowlist.txt": _line(allowed)}
    base = (host.intersection(role.grants) - grouped) | spelt(direct_native, toolbox)
    base.update(["codemode"], always_in_base)
    if agent.mode == "traditional":
        base = (base | cerebro) & allowed
    else:
        base |= allowed & _CORE.get(role.profile, set())
        files["cerebro-surface.json"] = json_bytes({"mode": "ama", "perfil": role.profile})

    groups = {name: _group(group.line, group.tools) for name, group in role.groups.items()}
    groups["cerebro"] = _group(_CEREBRO_LINE, cerebro - base)
    groups["oficina"] = _group(_LAUNCHER_LINE, host - base - grouped)
    with_tools = {name: groups[name] for name in sorted(groups) if groups[name]["tools"]}
    files["herramientas.json"] = json_bytes({"base": sorted(base), "grupos": with_tools})

    if agent.helper:
        files["helper.txt"] = _line(spelt(agent.helper.grants, toolbox))
    if role.listing_tokens:
        budget = {"inlineBudget": role.listing_tokens.most}
        files["settings.json"] = json_bytes({"codemode": budget})
        if optional := spelt(native - direct_native, toolbox) | (cerebro - base):
            names = ", ".join(sorted(map(mangled, optional)))
            files["prompt.txt"] = f"{_PROMPT_LINE}{names}\n".encode()
    return files


def _group(line: str, tools: Iterable[str]) -> dict[str, Any]:
    return {"linea": line, "tools": sorted(tools)}


def _line(names: Iterable[str]) -> bytes:
    return (",".join(sorted(names)) + "\n").encode()


def _native_servers(agent: Agent, toolbox: Toolbox) -> dict[str, Any]:
    entries = {}
    for name, tools in agent.role.by_server(toolbox).items():
        server = toolbox.catalogs[name].server
        if server is None or name == "cerebro":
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
    """A server's entry, without `${X:-}`. Pi cannot read that, and its servers inherit every variable."""
    entry = own_server(agent, catalog, server)
    for section in entry.keys() & SECTIONS:
        settings = entry[section].items()
        entry[section] = {
            name: _escaped(text) for name, text in settings if not hands_on(name, text)
        }
    return entry


def _escaped(text: str) -> str:
    """Escapes `$NAME`, which Pi would fill in, and a leading `!`, which would run a command."""
    escaped, end = "", 0
    for variable in VARIABLE.finditer(text):
        escaped += text[end : variable.start()].replace("$", "$$") + variable[0]
        end = variable.end()
    escaped += text[end:].replace("$", "$$")
    if escaped.startswith("!"):
        return "$" + escaped
    return escaped
