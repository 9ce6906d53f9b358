"""The settings that make Codex give some permissions. It has a switch for each kind of tool."""

from typing import Any

from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Permissions, ServerEntry
from ...model.setting import Key, Setting
from ..interface import Written
from ..mcp.writing import refusals

_CONFIG = ".codex/config.toml"
_SWITCHES: dict[str, dict[Key, Any]] = {
    SHELL: {("features", "shell_tool"): False},
    READ: {("features", "view_image"): False},
    WEB: {("web_search",): "disabled"},
    # The second would win over the first.
    AGENTS: {("agents", "enabled"): False, ("features", "multi_agent_v2"): False},
    # `apply_patch` has no switch. The sandbox stops it, unless it may ask to leave the sandbox.
    WRITE: {
        ("sandbox_mode",): "read-only",
        ("approval_policy",): {
            "granular": {"sandbox_approval": False, "rules": True, "mcp_elicitations": True}
        },
    },
}
_CANNOT_ASK = "Codex has no setting that makes it ask before every call of one of its own tools"
_UNATTENDED = (
    "for an unattended run, `codex exec` needs the folder trusted, "
    "and cancels calls that are not marked read-only unless you approve them"
)


def write(permissions: Permissions) -> Written:
    settings = list(map(_entry, permissions.servers))
    for kind, switches in _SWITCHES.items():
        if kind in permissions.tools("deny"):
            settings += [Setting(_CONFIG, key, value) for key, value in switches.items()]
    refused = list(refusals(permissions, _CANNOT_ASK, deny=_SWITCHES))
    return Written(settings=settings, refused=refused, advice=[_UNATTENDED])


def _entry(server: ServerEntry) -> Setting:
    # Otherwise Codex goes on without a server that needs a second, and defers the direct tools too.
    entry: dict[str, Any] = {"required": True, "omit_tools_from": ["deferred"]}
    entry |= {"command": server.settings["command"], "args": server.settings["args"]}
    if variables := server.settings.get("env"):
        entry["env_vars"] = list(variables)
    return Setting(_CONFIG, ("mcp_servers", server.name), entry, "entry")
