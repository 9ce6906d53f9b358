"""What Gemini CLI says to one call. Of the rules that match it, the highest rank wins."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...model.findings import Deed, Location
from ...model.native import ANY, Flaw, Native, NativeRule, Ruling, SkippedFile, Switch, Verdict
from ..interface import ConfigFile
from ..mcp.reading import user_folder
from ..native_files import (
    Source,
    hooks_before,
    ignored_paths,
    project_files,
    sources,
    strongest_source,
)
from ..native_matching import (
    by_rules,
    covers,
    is_inside,
    split_line,
    starts_line,
    strictest,
    words_of,
)
from .read import config_files

_TOOLS: dict[Deed, tuple[str, ...]] = {
    "run": ("run_shell_command", "ShellTool"),
    "read": ("read_file",),
    "write": ("write_file", "replace"),
    "fetch": ("web_fetch",),
}
_RULINGS: dict[str, Ruling] = {"allow": "allow", "ask_user": "ask", "deny": "deny"}
_OLD_KEY = Flaw("it no longer reads `excludeTools`", "deny it in a file that `policyPaths` names")
_NO_ARGUMENTS = Flaw(
    "this list takes only the names of tools",
    "write a rule with `commandPrefix` in a file that `policyPaths` names",
)
_NOT_NAMED = Flaw(
    "a project's policy file counts only if `policyPaths` names it",
    'add `"policyPaths": [".gemini/policies"]` to `.gemini/settings.json`',
)
_REJECTED = Flaw(
    "it rejects one of its rules",
    "give each rule a `toolName`, a `decision` and a `priority` from 0 to 999",
)
# Each list of tools in the settings, with its rules' decision and rank.
_LISTS: dict[tuple[str, ...], tuple[Ruling, int]] = {
    ("excludeTools",): ("deny", 0),
    ("tools", "exclude"): ("deny", 400),
    ("tools", "confirmationRequired"): ("ask", 350),
    ("tools", "allowed"): ("allow", 300),
    ("tools", "core"): ("allow", 250),
}
_DANGEROUS = re.compile(r"sudo\b|rm (-rf|-f)\b|find\b.* -(exec|delete)")
_OWN_SECRETS = re.compile(r"(^|/)(\.env(\..*)?|\.git|node_modules)(/|$)")


class _Ranked(NamedTuple):
    rank: int
    rule: NativeRule


class Rules(Native):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        patterns = (".gemini/settings.json", ".gemini/policies/*.toml", ".geminiignore")
        self.files = project_files(folder, *patterns)
        self._settings = sources(config_files(folder), "settings")
        self.unreadable = [each.problem for each in self._settings if each.problem]
        self._edits = self._setting("general", "defaultApprovalMode") == "auto_edit"
        named = sources(self._policy_files(), "policies")
        lying = sources([ConfigFile(folder, patterns[1], "project", "policies")], "policies")
        lying = [each for each in lying if each.name not in {other.name for other in named}]
        self.skipped = [SkippedFile(Location(each.name), _NOT_NAMED) for each in lying]
        self.skipped += filter(None, map(_fault, named))
        self._ranked = [each for source in self._settings for each in _in_settings(source)]
        for source in (*named, *lying):
            self._ranked += _in_policy(source, "autoEdit" if self._edits else "default")
        self._ignored = ignored_paths(folder, ".geminiignore")
        self.rules = [*(each.rule for each in self._ranked), *self._ignored]

    def verdict(self, does: Deed, target: str) -> Verdict:
        if self.unreadable:
            return Verdict("ask", "it does not start")
        if does == "run":
            commands = split_line(target)
            unknown = Verdict("ask", "the line is more than plain words")
            return strictest(map(self._command, commands)) if commands else unknown
        if does in ("read", "write"):
            if _OWN_SECRETS.search(target) or not is_inside(target, self._folder):
                return Verdict("deny", "its file tools refuse such a path")
            hiding = [r for r in self._ignored if covers(r.pattern, does, target, self._folder)]
            if does == "read" and (ruled := by_rules(hiding)):
                return ruled
        if ruled := self._highest(does, target):
            return ruled
        if does == "read":
            return Verdict("allow", "it reads the project's files unasked")
        if does == "use" and self._setting("mcpServers", target.partition("/")[0], "trust"):
            return Verdict("allow", "the server's `trust` allows it")
        source = strongest_source(self._settings, "general", "defaultApprovalMode")
        if source and self._edits and does in ("write", "fetch"):
            at = source.at("general", "defaultApprovalMode")
            return Verdict("allow", "`defaultApprovalMode: auto_edit` allows it", at)
        return Verdict("ask", "no rule allows it")

    def hooks(self, does: Deed, target: str) -> Sequence[Switch]:
        tools = _TOOLS.get(does, ("mcp_" + target.replace("/", "_"),))
        return hooks_before(tools, "BeforeTool", self._settings)

    def seals(self, does: Deed, target: str) -> bool:
        return bool(
            self._setting("tools", "sandbox") or self._setting("security", "toolSandboxing")
        )

    def _setting(self, *keys: str) -> Any:
        source = strongest_source(self._settings, *keys)
        return source and source.config.get(*keys)

    def _policy_files(self) -> Iterator[ConfigFile]:
        named = [text for each in self._settings for text in each.config.texts("policyPaths")]
        for text in named or ["~/.gemini/policies"]:
            home = user_folder("GEMINI_CLI_HOME", "~")
            path = home / text[2:] if text.startswith("~/") else self._folder / text
            place = ConfigFile(path, "*.toml", "project", "policies")
            if path.suffix == ".toml":
                place = place._replace(folder=path.parent, pattern=glob.escape(path.name))
            yield place if path.is_relative_to(self._folder) else place._replace(scope="user")

    def _command(self, command: str) -> Verdict:
        """It judges what a shell or a wrapper runs too."""
        words = words_of(command)
        verdicts = [self._highest("run", command) or Verdict("ask", "no rule allows it")]
        if words[0] in ("sh", "bash") and words[1:2] == ["-c"] and words[2:]:
            verdicts.append(self.verdict("run", words[2]))
        if words[0] == "env" and words[1:]:
            verdicts.append(self.verdict("run", command.removeprefix("env")))
        if _DANGEROUS.match(command):
            verdicts.append(Verdict("ask", "it takes the command for dangerous"))
        return strictest(verdicts)

    def _highest(self, does: Deed, target: str) -> Verdict | None:
        """A regular expression is never run. One that objects is taken to match, and to ask."""
        matching = []
        for rank, rule in self._ranked:
            if rule.does != does or rule.flaw or self.is_skipped(rule):
                continue
            if rule.pattern is None and rule.protects:
                matching.append(_Ranked(rank, rule._replace(decision="ask")))
            elif rule.pattern and (
                starts_line(rule, target)
                if does == "run"
                else covers(rule.pattern, does, target, self._folder)
            ):
                matching.append(_Ranked(rank, rule))
        top = max((each.rank for each in matching), default=0)
        return by_rules(each.rule for each in matching if each.rank == top)


def _deeds(tool: str) -> list[Deed]:
    return [does for does, tools in _TOOLS.items() if tool in (*tools, "*")]


def _in_settings(source: Source) -> Iterator[_Ranked]:
    for keys, (decision, rank) in _LISTS.items():
        for text, at in source.listed(*keys):
            tool, _, argument = text.removesuffix(")").partition("(")
            flaw = _NO_ARGUMENTS if argument and decision != "allow" else None
            for does in _deeds(tool):
                pattern = argument if does == "run" and argument else ANY
                rule = NativeRule(decision, does, pattern, text, at, is_projects=source.is_projects)
                yield _Ranked(rank, rule._replace(flaw=_OLD_KEY if len(keys) == 1 else flaw))


def _texts(value: Any) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]


def _in_policy(source: Source, mode: str) -> Iterator[_Ranked]:
    for index, written in enumerate(source.config.items("rule")):
        if not isinstance(written, dict) or str(written.get("decision")) not in _RULINGS:
            continue
        if mode not in _texts(written.get("modes", mode)) or "subagent" in written:
            continue
        at, decision = source.find(r"\[\[rule\]\]", index), _RULINGS[written["decision"]]
        rank = written["priority"] if isinstance(written.get("priority"), int) else 0
        is_opaque = not written.keys().isdisjoint(("argsPattern", "commandRegex"))
        for does, pattern, text in _subjects(written):
            rule = NativeRule(decision, does, None if is_opaque else pattern, text, at)
            yield _Ranked(rank, rule._replace(is_projects=source.is_projects))


def _subjects(written: dict[str, Any]) -> Iterator[tuple[Deed, str, str]]:
    """What a rule is about: the deed, the pattern, and its name in a message."""
    for tool in _texts(written.get("toolName", "*")):
        if server := written.get("mcpName"):
            yield "use", f"{server}/{tool}", tool
        elif prefixes := _texts(written.get("commandPrefix")):
            yield from (("run", prefix.strip(), prefix) for prefix in prefixes if prefix.strip())
        else:
            yield from ((does, ANY, tool) for does in _deeds(tool))


def _fault(source: Source) -> SkippedFile | None:
    if problem := source.problem:
        return SkippedFile(problem.at or Location(source.name), Flaw(problem.message, "correct it"))
    for index, written in enumerate(source.config.items("rule")):
        is_sound = (
            isinstance(written, dict)
            and "toolName" in written
            and str(written.get("decision")) in _RULINGS
            and written.get("priority") in range(1000)
        )
        if not is_sound:
            return SkippedFile(source.find(r"\[\[rule\]\]", index), _REJECTED)
    return None
