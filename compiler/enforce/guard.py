"""The answer to a call under guard.json. The guard, the gateway, `explain` and `tests` all ask here."""

import os
import re
from collections.abc import Iterator

from .answer import Answer, Unclear, strictest
from .call import Act, Call
from .files import FileRules, Files, Pattern, contents
from .guard_file import GuardFile, Rules
from .record import state_folders
from .shell.rules import CommandCatalog, CommandRule, CommandRules
from .web import fetching

# It makes a wider artifact count, so it asks under any policy.
_APPLY: CommandRule = {
    "text": "amac apply",
    "words": ["amac", "apply"],
    "names": [["amac"], ["apply"]],
    "flags": [],
}


def judge_call(
    call: Call, guard: GuardFile, body: str, home: str, project: str | None = None
) -> Answer:
    """The strictest answer of the agent's rules and of the calling helper's.

    `project` is the folder that holds the artifacts, if that is not the body.
    """
    every_rules = [guard["rules"]]
    if call.helper in guard.get("helpers", {}):
        every_rules.append(guard["helpers"][call.helper])
    answers = [Answer("allowed", "no rule objects to it")]
    for rules in every_rules:
        answers += _about_tool(call, rules)
        files = Files(_with_the_record(rules.get("files", {})), body, home, project)
        for act in call.acts:
            try:
                answers += filter(None, _about(act, call.folder, rules, guard["catalog"], files))
            except Unclear as doubt:
                answers.append(Answer("asks", str(doubt)))
    return strictest(answers)


def _with_the_record(rules: FileRules) -> FileRules:
    """The record is among the agent's own rules, and `compile` cannot know where it is."""
    record: list[Pattern] = []
    for folder in state_folders() if "own" in rules else ():
        path = folder.lstrip("/")
        record.append(
            {
                "text": "the record",
                "root": "/",
                "regex": f"^{re.escape(path)}(/|$)",
                "literal": path,
            }
        )
    return {**rules, "own": [*rules.get("own", []), *record]}


def _about_tool(call: Call, rules: Rules) -> Iterator[Answer]:
    for name in (call.kind, call.tool):
        decision = rules.get("tools", {}).get(name or "")
        if decision == "deny":
            yield Answer("refused", f"`{name}` is denied", f"deny: {name}")
        elif decision == "ask":
            yield Answer("asks", f"`{name}` needs a person", f"ask: {name}")
    if call.kind == "server" and "calls" in rules:
        # Copilot joins a server's name and its tool's with a hyphen, which either may hold too.
        wanted = call.tool.replace("/", "-")
        found = {how for name, how in rules["calls"].items() if name.replace("/", "-") == wanted}
        if not found:
            yield Answer("refused", f"`{call.tool}` is not granted to `{call.helper}`", "helpers")
        elif "ask" in found:
            yield Answer("asks", f"`{call.tool}` needs a person", f"ask: {call.tool}")


def _about(
    act: Act, folder: str, rules: Rules, catalog: CommandCatalog, files: Files
) -> Iterator[Answer | None]:
    if act.does == "run":
        yield _running(act.target, folder, rules, catalog, files)
    elif act.does == "fetch":
        yield fetching(act.target, rules.get("web", []))
    elif act.does == "search_web":
        if "web" in rules:
            yield Answer("refused", "a role with `web` has no web search", "web")
    else:
        judge = files.reading if act.does in ("read", "read_all") else files.writing
        path = os.path.join(folder, act.target)
        yield judge(path)
        if act.does in ("read_all", "write_all"):
            yield from (judge(entry.path) for entry in contents(path, through_links=True))


def _running(
    line: str, folder: str, rules: Rules, catalog: CommandCatalog, files: Files
) -> Answer | None:
    """A role with no `commands` approves no line, and objects only by its other statements."""
    from .shell.line import judge_line

    commands, web = rules.get("commands", {}), rules.get("web", [])
    with_apply: CommandRules = {**commands, "ask": [*commands.get("ask", []), _APPLY]}
    answer = judge_line(line, folder, with_apply, catalog, files, web)
    if "commands" in rules:
        return answer._replace(approves=answer.word == "allowed")
    if answer.word == "refused" or (answer.word == "asks" and answer.statement):
        return answer
    return None
