"""The settings that make Claude Code give some permissions."""

from collections.abc import Sequence

from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Permissions
from ...model.setting import Setting
from ..interface import Written

_SETTINGS = ".claude/settings.json"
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
    "for an unattended run, `claude -p` refuses what it would ask about, "
    "the gateway's tools too unless you allow them"
)
_NO_SKILLS = "with `host/agents` denied, Claude Code runs a skill only when a person types its name"


def write(permissions: Permissions) -> Written:
    settings = []
    for server in permissions.servers:
        # Claude Code hands its whole environment to a server, so the entry names no variable.
        entry = {
            "type": "stdio",
            "command": server.settings["command"],
            "args": server.settings["args"],
        }
        settings.append(Setting(".mcp.json", ("mcpServers", server.name), entry, "entry"))
    for kind in permissions.tools("deny"):
        settings += _rules("deny", kind)
    for kind in permissions.tools("ask"):
        settings += _rules("ask", kind)
    if SHELL in permissions.tools("ask"):
        # Otherwise a command that runs in the sandbox is not asked about.
        settings.append(Setting(_SETTINGS, ("sandbox", "autoAllowBashIfSandboxed"), False))
    advice = [_UNATTENDED]
    if AGENTS in permissions.tools("deny"):
        advice.append(_NO_SKILLS)
    return Written(settings=list(dict.fromkeys(settings)), advice=advice)


def _rules(decision: str, kind: str) -> list[Setting]:
    return [Setting(_SETTINGS, ("permissions", decision), rule, "item") for rule in _RULES[kind]]


def upgrade(stored: Sequence[Setting]) -> list[Setting]:
    """Completes two lists of rules that earlier releases ended after the fourth."""
    settings = list(stored)
    for decision in ("deny", "ask"):
        for kind in (WRITE, AGENTS):
            rules = _rules(decision, kind)
            if set(rules[:4]) <= set(stored) and rules[4] not in stored:
                settings += rules[4:]
    return list(dict.fromkeys(settings))
