"""What Codex says to one call, under its own rules and sandbox."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from typing import Any

from ...model.findings import Deed, Location
from ...model.native import Flaw, Native, NativeRule, Ruling, Switch, Verdict
from ..interface import ConfigFile
from ..mcp.reading import user_folder
from ..native_files import Source, hooks_before, project_files, sources, strongest_source
from ..native_matching import by_rules, covers, is_inside, split_line, strictest, words_of
from .read import config_files

_RULINGS: dict[str, Ruling] = {"allow": "allow", "prompt": "ask", "forbidden": "deny"}
_MOST_ALTERNATIVES = 200
# It stops a forced `rm` by itself, behind a wrapper or a shell too.
_FORCED_RM = re.compile(r"(sudo |env |(ba)?sh -l?c ')*rm\b.* (-\w*f|--force)")
_PHRASES = Flaw(
    "each item of `pattern` is one word of a command",
    'write a rule for each command, like `pattern=["git", "push"]`',
)
_WILDCARD = Flaw("`*` is no wildcard in a `pattern`", "leave it out: a pattern is a prefix")


class Rules(Native):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.files = project_files(folder, ".codex/config.toml", ".codex/rules/*.rules")
        user = user_folder("CODEX_HOME", "~/.codex")
        places = list(config_files(folder))
        for pattern, holds in (("rules/*.rules", "prefixes"), ("hooks.json", "hook files")):
            places += [
                ConfigFile(folder / ".codex", pattern, "project", holds),
                ConfigFile(user, pattern, "user", holds),
            ]
        self._layers, rule_files = sources(places, "settings"), sources(places, "prefixes")
        self._hook_files = [*sources(places, "hook files"), *self._layers]
        self.unreadable = [each.problem for each in self._layers + rule_files if each.problem]
        self._paths = list(self._profile())
        self.rules = [*(rule for each in rule_files for rule in _prefixes(each)), *self._paths]
        self._has_profile = bool(self._setting("default_permissions"))
        self._sandbox = self._setting("sandbox_mode") or "workspace-write"
        source = strongest_source(self._layers, "sandbox_mode")
        if source and self._sandbox == "danger-full-access":
            self.bypass = Switch("sandbox_mode: danger-full-access", source.at("sandbox_mode"))

    def verdict(self, does: Deed, target: str) -> Verdict:
        if self.unreadable:
            return Verdict("ask", "its rules could not be read")
        if does == "run":
            return self._running(target)
        if does == "use":
            server, _, tool = target.partition("/")
            mode = self._setting("mcp_servers", server, "tools", tool, "approval_mode")
            mode = mode or self._setting("mcp_servers", server, "default_tools_approval_mode")
            return Verdict("allow" if mode == "approve" else "ask", f"its approval mode is {mode}")
        if does == "fetch" or self.seals(does, target):
            return Verdict("ask", "its sandbox is in the way")
        return self._by_default()

    def hooks(self, does: Deed, target: str) -> Sequence[Switch]:
        tools = ("apply_patch", "Edit", "Write") if does == "write" else ("Bash",)
        return hooks_before(tools, "PreToolUse", self._hook_files)

    def seals(self, does: Deed, target: str) -> bool:
        if self.bypass:
            return False
        if does == "fetch":
            return self._has_profile or not self._setting(
                "sandbox_workspace_write", "network_access"
            )
        about = [rule for rule in self._paths if covers(rule.pattern, does, target, self._folder)]
        if does == "read":
            return any(rule.does == "read" for rule in about)
        if self._has_profile and self._setting("default_permissions") != ":workspace":
            return not about or any(rule.protects for rule in about)
        return self._sandbox == "read-only" or not is_inside(target, self._folder)

    def _setting(self, *keys: str) -> Any:
        source = strongest_source(self._layers, *keys)
        return source and source.config.get(*keys)

    def _by_default(self) -> Verdict:
        if self.bypass:
            return Verdict("allow", f"`{self.bypass.text}` allows it", self.bypass.at)
        return Verdict("allow", "whatever no rule names runs in its sandbox")

    def _running(self, line: str) -> Verdict:
        if self._setting("features", "shell_tool") is False:
            return Verdict("deny", "its shell is off")
        if self._setting("approval_policy") == "untrusted":
            return Verdict("ask", "`approval_policy` is `untrusted`")
        return strictest(map(self._command, split_line(line) or [line]))

    def _command(self, command: str) -> Verdict:
        words = words_of(command)
        readings = [words, [os.path.basename(words[0]), *words[1:]]]
        prefixes = [(rule, words_of(str(rule.pattern))) for rule in self.rules if not rule.flaw]
        ruled = by_rules(
            rule
            for rule, prefix in prefixes
            if rule.does == "run" and any(each[: len(prefix)] == prefix for each in readings)
        )
        if not ruled and _FORCED_RM.match(command):
            return Verdict("ask", "it asks before a forced `rm`")
        return ruled or self._by_default()

    def _profile(self) -> Iterator[NativeRule]:
        """The paths of the permission profile in force, which its sandbox holds."""
        keys = ("permissions", str(self._setting("default_permissions")), "filesystem")
        source = strongest_source(self._layers, *keys)
        table = source.config.get(*keys) if source else None
        if not source or not isinstance(table, dict):
            return
        roots = table.get(":workspace_roots")
        paths = {path: access for path, access in table.items() if path.startswith(("~/", "/"))}
        for path, access in (paths | (roots if isinstance(roots, dict) else {})).items():
            pattern = path if path.startswith(("~/", "**/")) else f"/{path}"
            at, text = source.find(re.escape(path)), f"{path} = {access}"
            rule = NativeRule("deny", "read", "/" if path == "." else pattern, text, at)
            rule = rule._replace(is_projects=source.is_projects)
            if access in ("deny", "none"):
                yield rule
            elif access == "write":
                yield rule._replace(decision="allow", does="write")
            elif access == "read" and path != "." and path not in paths:
                yield rule._replace(does="write")


def _prefixes(source: Source) -> Iterator[NativeRule]:
    for index, written in enumerate(source.config.items("prefix_rule")):
        decision, items = (
            _RULINGS.get(str(written.get("decision", "allow"))),
            written.get("pattern"),
        )
        if decision and items and isinstance(items, list):
            at = source.find(r"\bprefix_rule\b", index)
            for rule in _alternatives(decision, items, at):
                yield rule._replace(is_projects=source.is_projects)


def _alternatives(decision: Ruling, items: list[Any], at: Location) -> Iterator[NativeRule]:
    """An item that is a list gives a choice of words."""
    choices = [list(map(str, item)) if isinstance(item, list) else [str(item)] for item in items]
    every = [word for choice in choices for word in choice]
    has_phrases = any(" " in word for word in every)
    if has_phrases and not any(word.startswith("-") for word in every):
        yield from (NativeRule(decision, "run", each, each, at, flaw=_PHRASES) for each in every)
        return
    for words in islice(product(*choices), _MOST_ALTERNATIVES):
        if any("*" in word for word in words):
            line = " ".join(words)
            yield NativeRule(decision, "run", line, line, at, flaw=_WILDCARD)
        else:
            yield NativeRule(decision, "run", shlex.join(words), shlex.join(words), at)
