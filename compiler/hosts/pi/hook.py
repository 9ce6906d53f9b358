"""The guard's side of amac's Pi extension.

An event has the `tool`, its `input`, the session's `cwd`, whether a `helper` calls, and the `rules`
folder. Pi has no gateway, so limits, `ask` and last days are judged here too.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...enforce.answer import Answer, Unclear, strictest
from ...enforce.call import Call
from ...enforce.guard import judge_call
from ...enforce.guard_file import GuardFile
from ...enforce.marks import MarkedTool, judge_marks
from ...enforce.verdict import judge
from ...model.words import printable
from .acts import KINDS, SHELLS, acts_of, with_plain_path
from .extension_file import BoundTool
from .installed import InstalledRules, read_installed
from .sandbox import sandboxed

_HELPER = "mini"
_MOST_SHOWN = 1000


def installed_at(folder: str) -> tuple[str, str, str]:
    """The agent's name, its body and its project."""
    installed = read_installed(folder)
    return installed.machine.agent, installed.body, installed.machine.project


def parse_call(event: dict[str, Any]) -> Call:
    tool, folder = event["tool"], event["cwd"]
    try:
        acts = tuple(acts_of(tool, with_plain_path(tool, event["input"], folder), folder))
    except Unclear as doubt:
        raise ValueError(str(doubt)) from None
    return Call(tool, KINDS.get(tool), acts, folder, _HELPER if event["helper"] else None)


def judge_more(call: Call, event: dict[str, Any]) -> Answer:
    """Judges what guard.json does not hold. It leaves the tool's arguments in `event["to_send"]`."""
    installed = read_installed(event["rules"])
    bindings = installed.extension.bindings(for_helper=bool(call.helper))
    bound = [each.tools[call.tool] for each in bindings if call.tool in each.tools]
    sandboxes = [each.sandbox for each in bindings if each.sandbox]
    machine_rules = installed.of_machine(is_confined=bool(sandboxes))
    every_rules = [*installed.of_roles(for_helper=bool(call.helper)), machine_rules]
    guards: list[GuardFile] = [
        {**installed.guard, "body": installed.body, "rules": rules, "helpers": {}}
        for rules in every_rules
    ]

    arguments = with_plain_path(call.tool, event["input"], call.folder)
    verdict = judge([each.terms for each in bound], arguments, installed.machine.project)
    if verdict.arguments is None:
        return Answer("refused", verdict.reason)
    home, to_send = os.path.expanduser("~"), verdict.arguments
    answers = [
        Answer(verdict.word, verdict.reason),
        judge_call(call, guards[-1], installed.body, home, installed.machine.project),
    ]
    for tool in _marked(bound, installed):
        answer, to_send = judge_marks(tool, guards, to_send, installed.machine.project)
        answers.append(answer)
    if call.tool in SHELLS and sandboxes:
        caches = [cache for each in sandboxes for cache in each.caches]
        try:
            to_send["command"] = sandboxed(to_send["command"], every_rules, caches, installed)
        except Unclear as obstacle:
            return Answer("refused", str(obstacle))
    event["to_send"] = to_send
    return strictest(answers)


def _marked(bound: list[BoundTool], installed: InstalledRules) -> Iterator[MarkedTool]:
    """The tool with its server, if it has arguments that name files or URLs."""
    for tool in [each for each in bound if each.paths or each.urls][:1]:
        servers = json.loads(Path(installed.body, ".pi", "mcp.json").read_bytes())["mcpServers"]
        server = servers[tool.server]
        # Pi starts a server in the body, so that is where a folder on its command line starts.
        args = [os.path.join(installed.body, each) for each in server.get("args", ())]
        server = {**server, "args": args}
        yield MarkedTool(tool.name, server, tool.effect, tool.paths, tool.urls, tool.roots)


def reply(answer: Answer, call: Call, event: dict[str, Any]) -> dict[str, Any]:
    if answer.word == "refused":
        return {"verdict": "refused", "reason": answer.reason}
    lines = [f"{answer.reason}. Allow `{call.tool}`?"]
    lines += [f"{name}: {_shown(name, value)}" for name, value in event["input"].items()]
    return {
        "verdict": answer.word,
        "reason": answer.reason,
        "question": "\n".join(map(printable, lines)),
        "input": event["to_send"],
    }


def _shown(name: str, value: Any) -> str:
    """An argument for the person who is asked. A command line is never cut short."""
    text = json.dumps(value, ensure_ascii=False)
    if name == "command" or len(text) <= _MOST_SHOWN:
        return text
    return f"{text[:_MOST_SHOWN]}… and {len(text) - _MOST_SHOWN:,} more characters"
