"""The settings that make Gemini CLI give some permissions: rules in a policy file of amac's own.

Its other settings will not do. `tools.exclude` is deprecated, `tools.core` approves what it lists,
and a project's `tools.confirmationRequired` replaces the user's.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from ...model.boundaries import Hook
from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Permissions
from ...model.setting import Setting
from ..interface import Refusal, Written
from ..mcp.hook_line import hook_line
from ..mcp.writing import refusals
from .guard_rules import guard_rules

POLICY_FILE = ".gemini/amac.toml"
_SETTINGS = ".gemini/settings.json"
# A call runs when its hook times out. The guard gives up by itself, and refuses.
_NO_TIME_OUT = 24 * 60 * 60 * 1000
_TOOLS = {
    SHELL: ("run_shell_command",),
    READ: ("read_file", "read_many_files", "list_directory", "glob", "grep_search"),
    WRITE: ("replace", "write_file"),
    WEB: ("web_fetch", "google_web_search"),
    AGENTS: ("invoke_agent",),
}
_CAN_ASK = (READ, WRITE, WEB, AGENTS)
_SAFE_COMMANDS = (
    "Gemini runs the commands that it takes for safe, such as `cat`, whatever rule says to ask"
)
_NO_QUESTIONS = "Gemini cannot show a server's question"
_WHOLE_TOOLS = (
    "Gemini does not tell the guard which subagent calls, so a helper can lose only whole tools"
)
_UNATTENDED = (
    "for an unattended run, `gemini -p` needs the folder trusted, "
    "and refuses what it would ask about"
)


def write(permissions: Permissions) -> Written:
    rules = _policy("deny", permissions.tools("deny"))
    rules += _policy("ask_user", [kind for kind in permissions.tools("ask") if kind in _CAN_ASK])
    refused = list(refusals(permissions, _SAFE_COMMANDS, deny=_TOOLS, ask=_CAN_ASK))
    for rule in permissions.rules:
        if rule.enforced_by == "gateway" and rule.decision == "ask":
            refused.append(Refusal(rule, _NO_QUESTIONS))
    for name, helper in permissions.helpers.items():
        rules += [{**rule, "subagent": name} for rule in _helper_rules(helper)]
        refused += _beyond_a_helper(helper, permissions)
    settings = [_hook(permissions.hook)] if permissions.hook else []
    if permissions.boundaries:
        rules += guard_rules(permissions.boundaries)
    # Of two rules with the same priority, the first wins.
    rules.sort(key=lambda rule: rule["decision"] != "deny")
    settings += [Setting(POLICY_FILE, ("rule",), rule, "item") for rule in rules]
    if rules:
        settings.append(Setting(_SETTINGS, ("policyPaths",), POLICY_FILE, "item"))
        # With any `policyPaths`, Gemini no longer reads the user's own folder by itself.
        settings.append(Setting(_SETTINGS, ("policyPaths",), "~/.gemini/policies", "item"))
    return Written(settings=list(dict.fromkeys(settings)), refused=refused, advice=[_UNATTENDED])


def _policy(decision: str, kinds: Sequence[str]) -> list[dict[str, Any]]:
    return [_rule(decision, tool) for kind in kinds for tool in _TOOLS.get(kind, ())]


def _rule(decision: str, tool: str) -> dict[str, Any]:
    return {"decision": decision, "priority": 999, "toolName": tool}


def _helper_rules(helper: Permissions) -> list[dict[str, Any]]:
    rules = []
    for rule in helper.rules:
        decision = {"deny": "deny", "ask": "ask_user"}.get(rule.decision)
        if decision and rule.server:
            # The gateway's `call_tool` would reach the same tool under another name.
            for tool in (rule.tool, "call_tool"):
                rules.append({**_rule(decision, tool), "mcpName": rule.server})
        elif decision:
            rules += _policy(decision, [rule.tool])
    return rules


def _beyond_a_helper(helper: Permissions, parent: Permissions) -> Iterator[Refusal]:
    kinds = Permissions(rules=tuple(rule for rule in helper.rules if rule.server is None))
    yield from refusals(kinds, _SAFE_COMMANDS, deny=_TOOLS, ask=_CAN_ASK)
    for boundary in helper.boundaries:
        if boundary not in parent.boundaries:
            yield Refusal(boundary, _WHOLE_TOOLS)


def _hook(hook: Hook) -> Setting:
    """`sequential` gives the guard a call as the user's earlier hooks have rewritten it."""
    handler = {"name": "amac", "type": "command", "command": hook_line(hook.command)}
    group = {"sequential": True, "hooks": [{**handler, "timeout": _NO_TIME_OUT}]}
    return Setting(_SETTINGS, ("hooks", "BeforeTool"), group, "item")
