"""Codex's `PreToolUse` hook. It also sees the calls that a model makes from a script, in `exec`.

A hook cannot make Codex ask. So the guard puts the line behind some words that a rule asks about.
"""

import os
from typing import Any

from ...enforce.answer import Answer
from ...enforce.call import Act, Call
from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ..hook_input import mapping, on_paths, refuse_if_reaching, text
from ..patches import patch_acts

# Codex joins a tool's namespace and name with nothing between them.
_STARTS_AGENT = ("spawn_agent", "collaborationspawn_agent")
_SEARCHES = ("webrun", "web_search")


def parse_call(event: dict[str, Any]) -> Call:
    tool, folder = text(event, "tool_name"), text(event, "cwd")
    if event.get("tool_target_is_remote"):
        raise ValueError("the call is for another machine, whose files amac cannot see")
    if tool.startswith("mcp__"):
        server, _, name = tool.removeprefix("mcp__").partition("__")
        return Call(f"{server}/{name}", "server", (), folder)
    if tool in _STARTS_AGENT:
        return Call(tool, AGENTS, (), folder)
    if tool in _SEARCHES:
        return Call(tool, WEB, (Act("search_web"),), folder)
    arguments = mapping(event.get("tool_input"))
    if tool == "Bash":
        return Call(tool, SHELL, (Act("run", text(arguments, "command")),), folder)
    if tool == "apply_patch":
        return Call(tool, WRITE, patch_acts(text(arguments, "command")), folder)
    if tool == "view_image":
        return Call(tool, READ, tuple(on_paths("read", text(arguments, "path"))), folder)
    refuse_if_reaching(tool, arguments)
    return Call(tool, None, (), folder)


def reply(answer: Answer, call: Call, event: dict[str, Any]) -> dict[str, Any] | None:
    """Codex runs what a hook does not object to, so an approval is no output at all."""
    if answer.word == "refused":
        return _denial(answer.reason)
    if call.acts and (body := _sandbox_of_folder_above()):
        return _denial(f"Codex's sandbox holds only if Codex is started in `{body}`: tell the user")
    if answer.word == "allowed":
        return None
    if call.tool != "Bash":
        return _denial(f"{answer.reason}. Codex cannot ask about this call: leave it to the user")

    from .asking import asking_line, obstacle_to_asking

    line = call.acts[0].target
    if obstacle := obstacle_to_asking(line):
        return _denial(f"amac refused this call: {obstacle}.")
    return _output(permissionDecision="allow", updatedInput={"command": asking_line(line)})


def _sandbox_of_folder_above() -> str | None:
    """The agent's folder, if Codex was started below it and would misplace the sandbox's paths.

    Codex starts a hook in the folder in which it was started itself.
    """
    start = folder = os.getcwd()
    while not os.path.isfile(os.path.join(folder, ".codex/rules/amac.rules")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    if folder == start:
        return None
    with open(os.path.join(folder, ".codex/config.toml"), "rb") as config:
        return folder if b"permissions.amac" in config.read() else None


def _denial(reason: str) -> dict[str, Any]:
    return _output(permissionDecision="deny", permissionDecisionReason=reason)


def _output(**fields: Any) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}
