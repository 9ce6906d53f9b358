"""The input and output of Copilot CLI's `preToolUse` hook."""

import json
from typing import Any

from ...enforce.answer import Answer
from ...enforce.call import Act, Call
from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ..hook_input import mapping, on_paths, refuse_if_reaching, text, texts
from ..patches import patch_acts
from .denials import user_may_deny

_DECISIONS = {"allowed": "allow", "asks": "ask", "refused": "deny"}
_NOT_THE_CLI = "amac can judge only the calls of Copilot CLI, so a person must agree to this one"


def parse_call(event: dict[str, Any]) -> Call:
    if _is_from_vs_code(event):
        return Call(text(event, "tool_name"), None, (), text(event, "cwd", "."))
    tool, folder, given = text(event, "toolName"), text(event, "cwd"), event.get("toolArgs")
    helper = text(event, "agentType", "") or None
    if "-" in tool:
        # A server's tool is `SERVER-TOOL`. None of Copilot's own has a hyphen.
        server, _, name = tool.rpartition("-")
        return Call(f"{server}/{name}", "server", (), folder, helper)
    if tool == "apply_patch":
        patch = given if isinstance(given, str) else text(mapping(given), "input")
        return Call(tool, WRITE, patch_acts(patch), folder, helper)
    # Earlier versions give the arguments as JSON text.
    kind, acts = _what_it_does(
        tool, mapping(json.loads(given) if isinstance(given, str) else given)
    )
    return Call(tool, kind, tuple(acts), folder, helper)


def _is_from_vs_code(event: dict[str, Any]) -> bool:
    """It runs the same hooks, with other names and arguments for its tools."""
    return "toolName" not in event and "tool_name" in event


def _what_it_does(tool: str, given: dict[str, Any]) -> tuple[str | None, list[Act]]:
    match tool:
        case "bash" | "powershell":
            return SHELL, [Act("run", text(given, "command"))]
        case "read_bash" | "stop_bash" | "list_bash":
            return SHELL, []
        case "write_bash" | "write_powershell":
            raise ValueError("amac cannot judge what is typed into a running program")
        case "view":
            return READ, on_paths("read", text(given, "path"))
        case "grep" | "rg":
            folders = texts(given, "paths") or [".", *texts(given, "path")]
            return READ, on_paths("read_all", *folders)
        case "glob" | "session_store_sql":
            return READ, []
        case "create" | "edit":
            return WRITE, on_paths("write", text(given, "path"))
        case "web_fetch":
            return WEB, [Act("fetch", text(given, "url"))]
        case "web_search":
            return WEB, [Act("search_web")]
        case "task" | "read_agent" | "write_agent" | "list_agents":
            return AGENTS, []
    refuse_if_reaching(tool, given)
    return None, []


def reply(answer: Answer, call: Call, event: dict[str, Any]) -> dict[str, Any] | None:
    """An approval would beat the user's own denials, so there is none where they may have any."""
    if _is_from_vs_code(event):
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **_said("ask", _NOT_THE_CLI)}}
    may_approve = answer.approves and call.tool != "powershell"
    if answer.word == "allowed" and (not may_approve or user_may_deny(call.folder)):
        return None
    return _said(_DECISIONS[answer.word], answer.reason)


def refusal(reason: str) -> str:
    """The output to go with exit status 2. Copilot does not show the model a hook's stderr."""
    return json.dumps(_said("deny", reason))


def _said(decision: str, reason: str) -> dict[str, Any]:
    return {"permissionDecision": decision, "permissionDecisionReason": reason}
