"""Writes what amac's Pi extension reads: which calls it puts to the guard, and on what terms."""

from collections.abc import Callable, Collection
from typing import Any

from ...model.catalog import EFFECTS, Toolbox
from ...model.roles import Agent, Role
from ...policy.keys.commands import caches
from ..emit import json_bytes
from ..guard_emit import emit_guard
from ..terms_emit import terms_json

_SHELLS = ("bash", "bg_run", "powershell")
_WRITERS = ("edit", "write")
_READERS = ("read", "grep")
_ON_THE_WEB = ("fetch_content", "web_search", "source_check")


def extension_files(
    agent: Agent, toolbox: Toolbox, spell: Callable[[str], str], optional: Collection[str]
) -> dict[str, bytes]:
    """Nothing, for an agent that needs no extension. `spell` gives Pi's name for a tool."""
    bindings = {"agent": _binding(agent.role, toolbox, spell)}
    if agent.helper:
        bindings["helper"] = _binding(agent.helper, toolbox, spell)
    files: dict[str, bytes] = {}
    rules: dict[str, Any] = {}
    if any(each["guarded"] for each in bindings.values()):
        # With these it could change its own rules.
        guarded = {*bindings["agent"]["guarded"], *_SHELLS, *_WRITERS}
        bindings["agent"]["guarded"] = sorted(guarded)
        rules.update(bindings)
        files.update(emit_guard(agent, toolbox))
    if agent.mode == "lean":
        rules["call_tool"] = sorted(optional)
    if rules:
        files["extension.json"] = json_bytes({"format_version": 1, **rules})
    return files


def _binding(role: Role, toolbox: Toolbox, spell: Callable[[str], str]) -> dict[str, Any]:
    keys = {boundary.key.partition(".")[0] for boundary in role.boundaries}
    is_confined = bool(keys & {"files", "web"})
    tools = {}
    for name in sorted(toolbox.tools.keys() & {*role.grants, *role.tools_with_terms}):
        tool = toolbox.tools[name]
        entry = terms_json(role.terms(name, toolbox))
        if is_confined and name in role.grants and tool.on_server and (tool.paths or tool.urls):
            effect = max(tool.effects, key=EFFECTS.index)
            entry |= {"server": tool.catalog, "name": tool.local, "effect": effect}
            entry |= {"paths": tool.paths, "urls": tool.urls, "roots": tool.roots}
        if entry and (name in role.grants or not tool.on_server):
            tools[spell(name)] = entry
    if "bash" in tools:
        # The launcher gives an office `bg_run` with `bash`, though no line of the policy names it.
        tools.setdefault("bg_run", tools["bash"])

    guarded = {*tools, *(_SHELLS if keys else ())}
    if not is_confined:
        return {"guarded": sorted(guarded), "tools": tools}
    guarded.update(_READERS, _WRITERS, _ON_THE_WEB)
    sandbox = {"caches": caches(role.boundaries, toolbox)}
    return {"guarded": sorted(guarded), "tools": tools, "sandbox": sandbox}
