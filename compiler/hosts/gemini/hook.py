"""Gemini CLI's `BeforeTool` hook. Its input does not say which subagent calls.

A hook can only refuse: its `allow` lifts nothing, and its `ask` hangs an unattended run. So the
guard marks the call's arguments, and a rule in amac's policy file acts on the mark. The command
line stays as it is, so the user's own rules still judge it.
"""

import os
import re
from typing import Any

from ...enforce.answer import Answer
from ...enforce.call import Act, Action, Call
from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ..hook_input import mapping, refuse_if_reaching, text

# One more argument, for a call that needs a person.
_ASK_MARK = "amac_asks"
# The end of an approved command's folder. Gemini judges each part of a line with only its folder.
_APPROVED_MARK = "/././."
_CAN_ASK = ("run_shell_command", "write_file", "replace")
_KINDS = {
    "run_shell_command": SHELL,
    **dict.fromkeys(("read_file", "read_many_files", "list_directory", "glob"), READ),
    **dict.fromkeys(("grep_search", "search_file_content"), READ),
    **dict.fromkeys(("write_file", "replace"), WRITE),
    **dict.fromkeys(("web_fetch", "google_web_search"), WEB),
    "invoke_agent": AGENTS,
}
# JavaScript's white space, at which Gemini splits a prompt to find its URLs.
_BLANKS = "[\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]+"


def parse_call(event: dict[str, Any]) -> Call:
    tool, folder = text(event, "tool_name"), text(event, "cwd")
    if tool.startswith("mcp_"):
        return Call(tool, "server", (), folder)
    arguments = mapping(event.get("tool_input"))
    if _ASK_MARK in arguments:
        raise ValueError(f"`{_ASK_MARK}` is no argument of `{tool}`")
    if tool not in _KINDS:
        refuse_if_reaching(tool, arguments)
    if tool == "run_shell_command":
        folder = os.path.normpath(os.path.join(folder, text(arguments, "dir_path", ".")))
    return Call(tool, _KINDS.get(tool), tuple(_acts(tool, arguments, folder)), folder)


def _acts(tool: str, arguments: dict[str, Any], folder: str) -> list[Act]:
    """Listing names is not reading, so `list_directory` and `glob` have none."""
    match tool:
        case "run_shell_command":
            return [Act("run", text(arguments, "command"))]
        case "read_file":
            return _on_path("read", text(arguments, "file_path"), folder)
        case "grep_search" | "search_file_content":
            return _on_path("read_all", text(arguments, "dir_path", "."), folder)
        case "read_many_files":
            raise ValueError("amac cannot tell which files its patterns match: use `read_file`")
        case "write_file":
            return _on_path("write", text(arguments, "file_path"), folder)
        case "replace":
            path = text(arguments, "file_path")
            is_there = os.path.exists(os.path.normpath(os.path.join(folder, path)))
            if arguments.get("old_string") != "" and not (is_there or os.path.isabs(path)):
                raise ValueError(
                    f"there is no `{path}`, and Gemini would guess which file is meant"
                )
            return _on_path("read", path, folder) + _on_path("write", path, folder)
        case "web_fetch":
            return [Act("fetch", url) for url in _urls(arguments)]
        case "google_web_search":
            return [Act("search_web")]
    return []


def _on_path(does: Action, path: str, folder: str) -> list[Act]:
    """An act for each reading of a path. Gemini may drop a leading `@`, and decodes `%` escapes."""
    if "\0" in path:
        raise ValueError("a path has a null character")
    names = [path, path[1:].lstrip("/\\")] if path.startswith("@") else [path]
    readings = [os.path.normpath(os.path.join(folder, name)) for name in names]
    # It may decode more than once, before links are followed or after.
    for reading in readings:
        for each in (reading, os.path.realpath(reading)):
            if "%" in each:
                from urllib.parse import unquote

                if (decoded := os.path.normpath(unquote(each))) not in readings:
                    readings.append(decoded)
        if len(readings) > 16:
            raise ValueError("a path has too many `%` escapes")
    return [Act(does, each) for each in readings]


def _urls(arguments: dict[str, Any]) -> list[str]:
    urls = [text(arguments, "url")] if "url" in arguments else []
    if "prompt" in arguments:
        urls += [word for word in re.split(_BLANKS, text(arguments, "prompt")) if "://" in word]
    if not urls:
        raise ValueError("the call names no URL")
    # It fetches a file on GitHub from another host.
    if any(re.match(r"(?i)https?://github\.com[:/].*/blob/", url) for url in urls):
        urls.append("https://raw.githubusercontent.com/")
    return urls


def reply(answer: Answer, call: Call, event: dict[str, Any]) -> dict[str, Any] | None:
    if answer.word == "refused":
        return _denial(answer.reason)
    arguments = event.get("tool_input", {})
    is_shell = call.tool == "run_shell_command"
    if is_shell and arguments.get("dir_path"):
        # This takes off a mark that the model wrote itself.
        arguments = {**arguments, "dir_path": os.path.normpath(arguments["dir_path"])}
    if answer.word == "asks":
        return _question(answer, call, arguments)
    if is_shell and answer.approves:
        arguments = {**arguments, "dir_path": (arguments.get("dir_path") or ".") + _APPROVED_MARK}
    return None if arguments == event.get("tool_input", {}) else _rewritten(arguments)


def _question(answer: Answer, call: Call, arguments: dict[str, Any]) -> dict[str, Any] | None:
    from .asking import obstacle_to_asking, rule_asks

    if call.tool in _CAN_ASK:
        marked = {**arguments, _ASK_MARK: True}
        obstacle = obstacle_to_asking(call.tool, arguments, marked)
        return _denial(f"{answer.reason}. {obstacle}") if obstacle else _rewritten(marked)
    if rule_asks(call.tool):
        return None
    return _denial(f"{answer.reason}. Gemini cannot ask about this call: leave it to the user")


def _denial(reason: str) -> dict[str, Any]:
    return {"decision": "deny", "reason": reason}


def _rewritten(arguments: dict[str, Any]) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": arguments}}
