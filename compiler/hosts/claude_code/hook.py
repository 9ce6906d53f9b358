"""The input and output of Claude Code's `PreToolUse` hook."""

import os
from typing import Any

from ...enforce.answer import Answer
from ...enforce.call import Act, Call
from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ..hook_input import mapping, on_paths, refuse_if_reaching, text, texts

_DECISIONS = {"allowed": "allow", "asks": "ask", "refused": "deny"}


def parse_call(event: dict[str, Any]) -> Call:
    tool, folder = text(event, "tool_name"), text(event, "cwd")
    if _is_from_copilot(event):
        return Call(tool, None, (), folder)
    helper = text(event, "agent_type", "") or None
    if tool.startswith("mcp__"):
        server, _, name = tool.removeprefix("mcp__").partition("__")
        return Call(f"{server}/{name}", "server", (), folder, helper)
    kind, acts = _what_it_does(tool, mapping(event.get("tool_input")))
    return Call(tool, kind, tuple(acts), folder, helper)


def _is_from_copilot(event: dict[str, Any]) -> bool:
    """Copilot runs Claude Code's hooks too, with its own arguments. Its own hook judges those."""
    return "timestamp" in event and "transcript_path" not in event


def _what_it_does(tool: str, given: dict[str, Any]) -> tuple[str | None, list[Act]]:
    match tool:
        case "Monitor" if given.get("ws") is not None and not given.get("command"):
            url = text(mapping(given["ws"]), "url")
            return SHELL, [Act("fetch", url.replace("ws", "http", 1))]
        case "Bash" | "Monitor" | "PowerShell":
            # In auto mode, a call can open the sandbox to more hosts.
            more = [Act("fetch", f"https://{host}") for host in texts(given, "allowed_domains")]
            return SHELL, [Act("run", text(given, "command")), *more]
        case "Read":
            return READ, on_paths("read", text(given, "file_path"))
        case "LSP":
            return READ, on_paths("read", text(given, "filePath"))
        case "Grep":
            return READ, on_paths("read_all", text(given, "path", "."))
        case "Glob":
            return READ, []
        case "SendUserFile":
            return READ, on_paths("read", *texts(given, "files"))
        case "Edit" | "MultiEdit" | "Write":
            return WRITE, on_paths("write", text(given, "file_path"))
        case "NotebookEdit":
            return WRITE, on_paths("write", text(given, "notebook_path"))
        case "CronCreate" if given.get("durable"):
            return WRITE, [Act("write", ".claude/scheduled_tasks.json")]
        case "EnterWorktree":
            return WRITE, [_new_worktree(text(given, "name", "new"))]
        case "CronCreate" | "CronDelete" | "ExitWorktree":
            return WRITE, []
        case "WebFetch":
            return WEB, [Act("fetch", text(given, "url"))]
        case "WebSearch":
            return WEB, [Act("search_web")]
        case "Artifact":
            published = on_paths("read", *texts(given, "file_path"))
            return WEB, [Act("fetch", "https://claude.ai"), *published]
        case "Agent" | "Task":
            return AGENTS, [_new_worktree("agent")] if given.get("isolation") else []
        case "Workflow":
            # Its script can give any of its agents a worktree.
            return AGENTS, [_new_worktree("wf"), *on_paths("read", *texts(given, "scriptPath"))]
        case "SendMessage" | "RemoteTrigger" | "ListAgents" | "Skill":
            return AGENTS, []
    refuse_if_reaching(tool, given)
    return None, []


def _new_worktree(name: str) -> Act:
    return Act("write", os.path.join(".claude/worktrees", name))


def reply(answer: Answer, call: Call, event: dict[str, Any]) -> dict[str, Any] | None:
    """Claude Code puts the user's own `deny` and `ask` rules and hooks above an approval."""
    if answer.word == "allowed" and not (answer.approves and _may_approve(call, event)):
        return None
    output = {
        "hookEventName": "PreToolUse",
        "permissionDecision": _DECISIONS[answer.word],
        "permissionDecisionReason": answer.reason,
    }
    return {"hookSpecificOutput": output}


def _may_approve(call: Call, event: dict[str, Any]) -> bool:
    """Not a call that asks for more than the sandbox gives, nor a line that bash will not read."""
    given = event["tool_input"]
    wants_more = given.get("dangerouslyDisableSandbox") or given.get("allowed_domains")
    return not wants_more and call.tool != "PowerShell"
