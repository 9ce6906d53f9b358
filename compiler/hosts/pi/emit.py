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
from .emit_extension import extension_files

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
    return {_spelling(name, toolbox) for name in names}


def _spelling(name: str, toolbox: Toolbox) -> str:
    tool = toolbox.tools[name]
    return _native_name(tool) if _is_native(tool) else tool.name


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

    base = (host.intersection(role.grants) - grouped) | spelt(direct_native, toolbox)
    base.update(["codemode"], always_in_base)
    files = {}
    if agent.mode == "traditional":
        base = (base | cerebro) & allowed
    else:
        base |= allowed & _CORE.get(role.profile, set())
        files["cerebro-surface.json"] = json_bytes({"mode": "ama", "perfil": role.profile})
    optional = spelt(native - direct_native, toolbox) | (cerebro - base)

    groups = {name: _group(group.line, group.tools) for name, group in role.groups.items()}
    groups["oficina"] = _group(_LAUNCHER_LINE, host - base - grouped)
    # The tool through which it calls the optional ones, if it needs any.
    is_needed = optional or agent.mode != "traditional" or base == {"codemode"}
    caller = ["codemode"] if is_needed else []
    if agent.mode == "lean":
        caller = ["call_tool"]
    else:
        groups["cerebro"] = _group(_CEREBRO_LINE, cerebro - base)
    with_tools = {name: groups[name] for name in sorted(groups) if groups[name]["tools"]}
    catalog = {"base": _with_caller(base, caller), "grupos": with_tools}
    files["herramientas.json"] = json_bytes(catalog)
    files["allowlist.txt"] = _line(_with_caller(allowed, caller))
    if agent.helper:
        files["helper.txt"] = _line(_with_caller(spelt(agent.helper.grants, toolbox), caller))
    if caller == ["codemode"]:
        files |= listing_files(role.listing_tokens.most if role.listing_tokens else 0, optional)

    def spell(name: str) -> str:
        return caller[0] if caller and name == "codemode" else _spelling(name, toolbox)

    return files | extension_files(agent, toolbox, spell, optional)


def _with_caller(names: set[str], caller: list[str]) -> list[str]:
    """The names with `caller` in the place of codemode."""
    return sorted([*names - {"codemode"}, *caller] if "codemode" in names else names)


def listing_files(budget: int, optional: Iterable[str]) -> dict[str, bytes]:
    """The budget for listing optional tools in full, and the line that names them all."""
    files = {"settings.json": json_bytes({"codemode": {"inlineBudget": budget}})}
    if names := ", ".join(sorted(map(mangled, optional))):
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
