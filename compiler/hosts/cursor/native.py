"""What Cursor's CLI says to one call, by its documentation. The program itself was never run."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...model.findings import Deed
from ...model.native import ANY, Flaw, Native, NativeRule, Ruling, Switch, Verdict
from ...model.words import quote
from ..native_files import Source, ignored_paths, project_files, sources
from ..native_matching import by_rules, covers, is_inside, split_line, starts_line, strictest
from .read import config_files

_DEEDS: dict[str, Deed] = {
    "Shell": "run",
    "Read": "read",
    "Write": "write",
    "WebFetch": "fetch",
    "Mcp": "use",
}
_EVENTS = {"run": "beforeShellExecution", "read": "beforeReadFile", "use": "beforeMCPExecution"}
_UNKNOWN = Verdict("ask", "no rule allows it")


class Rules(Native):
    notes = ("this follows its documentation for the CLI; no witness was tried on the program",)

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        names = (".cursor/cli.json", ".cursor/mcp.json", ".cursor/hooks.json", ".cursorignore")
        self.files = project_files(folder, *names)
        files = sources(config_files(folder), "rules")
        self._hook_files = sources(config_files(folder), "hooks")
        self.unreadable = [each.problem for each in files if each.problem]
        self.rules = [rule for source in files for rule in _rules_in(source)]
        self.rules += ignored_paths(folder, ".cursorignore")

    def verdict(self, does: Deed, target: str) -> Verdict:
        if self.unreadable:
            return Verdict("ask", "its rules could not be read")
        rules = [rule for rule in self.rules if rule.does == does and not rule.flaw]
        if does == "run":
            commands = split_line(target) or []
            ruled = [by_rules(r for r in rules if starts_line(r, each)) for each in commands]
            return strictest([each or _UNKNOWN for each in ruled] or [_UNKNOWN])
        verdict = by_rules(r for r in rules if covers(r.pattern, does, target, self._folder))
        if not verdict and does == "read" and is_inside(target, self._folder):
            return Verdict("allow", "it reads the project's files unasked")
        return verdict or _UNKNOWN

    def hooks(self, does: Deed, target: str) -> Sequence[Switch]:
        events = ("preToolUse", _EVENTS.get(does, "preToolUse"))
        return [
            Switch(event, source.at("hooks", event))
            for source in self._hook_files
            for event in events
            if source.config.items("hooks", event)
        ]


def _rules_in(source: Source) -> Iterator[NativeRule]:
    decisions: dict[Ruling, Flaw | None] = {
        "deny": None,
        "allow": None,
        "ask": Flaw("it has no `ask` list", "take what it matches out of `allow`, or deny it"),
    }
    for decision, flaw in decisions.items():
        for text, at in source.listed("permissions", decision):
            found = re.fullmatch(r"(\w+)\((.+)\)", text)
            tool = found and {"Bash": "Shell", "Edit": "Write"}.get(found[1], found[1])
            if not found or tool not in _DEEDS:
                continue
            rule = NativeRule(decision, _DEEDS[tool], _pattern(_DEEDS[tool], found[2]), text, at)
            if tool != found[1]:
                fix = f"write {quote(f'{tool}({found[2]})')}"
                rule = rule._replace(flaw=Flaw(f"it has no `{found[1]}` rules", fix))
            yield rule._replace(flaw=rule.flaw or flaw, is_projects=source.is_projects)


def _pattern(does: Deed, argument: str) -> str:
    if does == "run":
        return re.sub(r"[: ]\*$", "", argument).replace(":", " ", " " not in argument)
    if does == "use":
        return argument.replace(":", "/", 1)
    if does == "fetch" or argument.startswith(("~/", "**/")) or argument == ANY:
        return argument
    # A glob starts from the project, and `/x` is absolute.
    return "/" + argument.removeprefix("./")
