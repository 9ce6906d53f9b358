"""What Copilot CLI says to one call. A project's own rules can only deny URLs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...model.findings import Deed
from ...model.native import ANY, Flaw, Native, NativeRule, Switch, Verdict
from ..native_files import Source, hooks_before, project_files, sources
from ..native_matching import by_rules, covers, is_inside
from .read import config_files

_DEEDS: dict[str, Deed] = {
    **dict.fromkeys(("shell", "bash"), "run"),
    **dict.fromkeys(("write", "edit"), "write"),
    "read": "read",
}
_TOOLS = {"run": "Bash", "read": "Read", "write": "Write", "fetch": "WebFetch"}
_IGNORED = Flaw(
    "it ignores `permissions` in a project's settings",
    "`amac init` writes a policy that holds it with a hook",
)


class Rules(Native):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        names = ("copilot/settings*.json", "hooks/*.json", "mcp.json", "copilot-instructions.md")
        self.files = project_files(folder, *(f".github/{name}" for name in names))
        self._settings = sources(config_files(folder), "settings")
        self._hook_files = sources(config_files(folder), "hooks")
        own = [each for each in self._settings if ".claude" not in each.config.file.parts[-2:]]
        self.unreadable = [each.problem for each in own if each.problem]
        self.rules = [rule for source in own for rule in _rules_in(source)]

    def verdict(self, does: Deed, target: str) -> Verdict:
        rules = [rule for rule in self.rules if rule.does == does and not rule.flaw]
        if ruled := by_rules(r for r in rules if covers(r.pattern, does, target, self._folder)):
            return ruled
        if does == "read" and is_inside(target, self._folder):
            return Verdict("allow", "it reads the project's files unasked")
        return Verdict("ask", "no rule allows it")

    def hooks(self, does: Deed, target: str) -> Sequence[Switch]:
        """It also runs the hooks in Claude Code's settings, with that host's names for tools."""
        own = [each for each in self._hook_files if each.config.items("hooks", "preToolUse")]
        found = [Switch("preToolUse", each.at("hooks", "preToolUse")) for each in own]
        return found + hooks_before([_TOOLS.get(does, target)], "PreToolUse", self._settings)


def _rules_in(source: Source) -> Iterator[NativeRule]:
    for text, at in source.listed("deniedUrls"):
        whole_host = re.fullmatch(r"(?:https://)?([^/]+)/?", text)
        pattern = whole_host[1] if whole_host else None
        yield NativeRule("deny", "fetch", pattern, text, at, is_projects=source.is_projects)
    for decision in ("deny", "ask") if source.is_projects else ():
        for text, at in source.listed("permissions", decision):
            found = re.fullmatch(r"(\w+)(?:\((.*?)(?:[: ]\*)?\))?", text)
            if found and (does := _DEEDS.get(found[1].lower())):
                yield NativeRule(decision, does, found[2] or ANY, text, at, flaw=_IGNORED)
