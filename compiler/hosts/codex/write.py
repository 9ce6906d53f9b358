"""The settings that make Codex give some permissions.

It has a switch for each kind of tool, a hook for the guard, rules on commands, and a sandbox.
"""

from collections.abc import Iterator
from typing import Any

from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Permissions
from ...model.setting import Key, Setting
from ..interface import Refusal, Written
from ..mcp.hook_line import hook_line
from ..mcp.writing import refusals
from .sandbox import TEMPORARY, Profile

RULES_FILE = ".codex/rules/amac.rules"
_CONFIG = ".codex/config.toml"
# A call runs when its hook times out. The guard gives up by itself, and refuses.
_NO_TIME_OUT = 24 * 60 * 60
_DECISIONS = {"commands.deny": "forbidden", "commands.ask": "prompt"}
_STAYS_IN_SANDBOX = {
    "granular": {"sandbox_approval": False, "rules": True, "mcp_elicitations": True}
}
_SWITCHES: dict[str, dict[Key, Any]] = {
    SHELL: {("features", "shell_tool"): False},
    READ: {("features", "view_image"): False},
    WEB: {("web_search",): "disabled"},
    # The second would win over the first.
    AGENTS: {("agents", "enabled"): False, ("features", "multi_agent_v2"): False},
    # `apply_patch` has no switch. The sandbox stops it, unless it may ask to leave the sandbox.
    WRITE: {("sandbox_mode",): "read-only", ("approval_policy",): _STAYS_IN_SANDBOX},
}
_CANNOT_ASK = "Codex has no setting that makes it ask before every call of one of its own tools"
_NO_HELPERS = "Codex cannot give a subagent rules of its own"
_TRUST_THE_HOOK = (
    "Codex skips amac's hooks until you trust them: start `codex` in the agent's folder, "
    "and trust them under `/hooks`"
)
_SANDBOX = (
    "Codex now runs every command in its sandbox, and none where that cannot start: "
    "on Linux, install the package `bubblewrap`"
)
_NO_NETWORK = (
    "programs have no network in Codex's sandbox: to open some hosts, list them under `web`"
)
_UNATTENDED = (
    "for an unattended run, `codex exec` needs the folder trusted, "
    "and refuses what it would ask about"
)


def write(permissions: Permissions) -> Written:
    denied = permissions.tools("deny")
    switches: dict[Key, Any] = {}
    for kind in _SWITCHES:
        switches |= _SWITCHES[kind] if kind in denied else {}
    settings = []
    advice = [_UNATTENDED]
    if any(key == "web" for key, _ in permissions.boundaries):
        # The provider runs the search, so no hook sees it.
        switches |= _SWITCHES[WEB]
    if permissions.hook:
        guard = {"command": hook_line(permissions.hook.command), "timeout": _NO_TIME_OUT}
        settings.append(_hook("PreToolUse", guard))
        advice.append(_TRUST_THE_HOOK)
    if permissions.boundaries:
        # No hook sees what a model types into a terminal. With none, a command's input is closed.
        switches["features", "unified_exec_tty"] = False
        settings += _command_rules(permissions)
    if permissions.sandbox:
        caches = permissions.sandbox.also_writable
        profile = Profile(permissions.boundaries, caches, writes=WRITE not in denied)
        switches.pop(("sandbox_mode",), None)
        switches |= _sandbox_switches(profile)
        if line := profile.preparation():
            settings.append(_hook("SessionStart", {"command": line}))
        advice += [_SANDBOX] if profile.network() else [_SANDBOX, _NO_NETWORK]
    settings += [Setting(_CONFIG, key, value) for key, value in switches.items()]
    refused = [*refusals(permissions, _CANNOT_ASK, deny=_SWITCHES), *_helpers(permissions)]
    return Written(settings=settings, refused=refused, advice=advice)


def _hook(event: str, fields: dict[str, Any]) -> Setting:
    group = {"hooks": [{"type": "command", **fields}]}
    return Setting(".codex/hooks.json", ("hooks", event), group, "item")


def _command_rules(permissions: Permissions) -> Iterator[Setting]:
    """The rule through which the guard asks, and a second line for when the hook is skipped."""
    rules = [(["env", "AMAC_ASKS=1"], "prompt")]
    for key, commands in permissions.boundaries:
        if key in _DECISIONS:
            rules += [(each.split(), _DECISIONS[key]) for each in commands if "*" not in each]
    for pattern, decision in rules:
        yield Setting(
            RULES_FILE, ("prefix_rule",), {"pattern": pattern, "decision": decision}, "item"
        )


def _sandbox_switches(profile: Profile) -> dict[Key, Any]:
    switches: dict[Key, Any] = {
        ("default_permissions",): "amac",
        ("approval_policy",): _STAYS_IN_SANDBOX,
        # Otherwise a model may answer in the person's place.
        ("approvals_reviewer",): "user",
        ("permissions", "amac", "filesystem"): profile.filesystem(),
        ("shell_environment_policy", "set", "TMPDIR"): TEMPORARY,
    }
    if network := profile.network():
        switches["permissions", "amac", "network"] = network
        if network["enabled"]:
            # Without it, the list of hosts is ignored and the network is open.
            switches["features", "network_proxy"] = True
    return switches


def _helpers(permissions: Permissions) -> Iterator[Refusal]:
    for helper in permissions.helpers.values():
        yield from (Refusal(rule, _NO_HELPERS) for rule in helper.rules if rule.decision != "allow")
        yield from (Refusal(boundary, _NO_HELPERS) for boundary in helper.boundaries)
