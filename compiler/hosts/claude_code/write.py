"""The settings that make Claude Code give some permissions."""

from collections.abc import Sequence

from ...model.boundaries import Hook
from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Permissions
from ...model.setting import Setting
from ..interface import Written
from ..mcp.hook_line import hook_line
from .write_boundaries import SETTINGS, native_rules, sandbox_settings

_RULES = {
    SHELL: ("Bash", "PowerShell", "Monitor"),
    READ: ("Read", "Glob", "Grep", "LSP"),
    WRITE: (
        *("Edit", "Write", "NotebookEdit", "EnterWorktree", "ExitWorktree"),
        # A durable job is kept in a file, and a subagent or a workflow can make a worktree.
        *("CronCreate", "CronDelete", "Agent(isolation:*)", "Workflow"),
    ),
    WEB: ("WebFetch", "WebSearch", "Artifact"),
    # A skill can run in a subagent of its own.
    AGENTS: ("Agent", "Workflow", "SendMessage", "RemoteTrigger", "ListAgents", "Skill"),
}
_UNATTENDED = (
    "with nobody to ask, as under `claude -p`, Claude Code refuses what it would ask about"
)
_NO_SKILLS = "with `host/agents` denied, Claude Code runs a skill only when a person types its name"
_SANDBOX = (
    "Claude Code now runs commands in its sandbox, and asks before one reaches a host that `web` "
    "does not list; on Linux the sandbox needs bubblewrap and socat"
)


def write(permissions: Permissions) -> Written:
    settings = []
    for kind in permissions.tools("deny"):
        settings += _rules("deny", kind)
    for kind in permissions.tools("ask"):
        settings += _rules("ask", kind)
    if SHELL in permissions.tools("ask"):
        # Otherwise a command that runs in the sandbox is not asked about.
        settings.append(Setting(SETTINGS, ("sandbox", "autoAllowBashIfSandboxed"), False))
    if permissions.hook:
        settings.append(_hook(permissions.hook))
    settings += native_rules(permissions.boundaries)
    advice = [_UNATTENDED]
    if permissions.sandbox:
        settings += sandbox_settings(permissions.boundaries, permissions.sandbox)
        advice.append(_SANDBOX)
    if AGENTS in permissions.tools("deny"):
        advice.append(_NO_SKILLS)
    return Written(settings=list(dict.fromkeys(settings)), advice=advice)


def _rules(decision: str, kind: str) -> list[Setting]:
    return [Setting(SETTINGS, ("permissions", decision), rule, "item") for rule in _RULES[kind]]


def _hook(hook: Hook) -> Setting:
    """With no matcher it sees every tool. `onFailure` makes a time-out block the call too."""
    line = hook_line(hook.command, "CLAUDE_PROJECT_DIR")
    handler = {"type": "command", "command": line, "timeout": 60, "onFailure": "block"}
    return Setting(SETTINGS, ("hooks", "PreToolUse"), {"hooks": [handler]}, "item")


def upgrade(stored: Sequence[Setting]) -> list[Setting]:
    """Completes two lists of rules that earlier releases ended after the fourth."""
    settings = list(stored)
    for decision in ("deny", "ask"):
        for kind in (WRITE, AGENTS):
            rules = _rules(decision, kind)
            if set(rules[:4]) <= set(stored) and rules[4] not in stored:
                settings += rules[4:]
    return list(dict.fromkeys(settings))
