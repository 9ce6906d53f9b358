"""What Claude Code says to one call, under its own settings. The real program is the measure."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ...model.findings import Deed, Location
from ...model.native import ANY, Flaw, Native, NativeRule, SkippedFile, Switch, Verdict
from ...model.words import quote
from ..interface import ConfigFile
from ..mcp.reading import value_in
from ..mcp.shapes import wrong_key
from ..native_files import Source, hooks_before, ignored_paths, project_files, sources
from ..native_matching import (
    absolute,
    by_rules,
    covers,
    is_inside,
    split_line,
    starts_line,
    strictest,
    words_of,
)
from .native_rules import kinds_lacking, rules_in
from .read import config_files
from .shapes import SETTINGS

_TOOLS = {"run": "Bash", "read": "Read", "write": "Write", "fetch": "WebFetch"}
# A rule that denies or asks sees the command behind these.
_WRAPPERS = ("command", "env", "nice", "nohup", "stdbuf", "sudo", "time", "timeout", "xargs")
_READERS = ("cat", "diff", "grep", "head", "tail", "wc")
_HARMLESS = (*_READERS, "du", "echo", "ls", "pwd", "stat", "which")
_CHANGERS = ("cp", "mkdir", "mv", "rm", "rmdir", "sed", "tee", "touch")
# Only a rule for every command approves these.
_NEVER_BY_PREFIX = re.compile(r"(watch|setsid|flock)\b|find\b.* -(exec|delete)|awk\b.*system")
_PROTECTED = {".claude", ".git", ".husky", ".mcp.json", ".vscode", ".pre-commit-config.yaml"}
_UNKNOWN = Verdict("ask", "no rule allows it")
_NO_IGNORE_FILE = Flaw("it reads no such file", "deny `Read(PATH)` in `.claude/settings.json`")


class Rules(Native):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.files = project_files(folder, ".claude/settings*.json", ".mcp.json", ".claudeignore")
        self.files = self.files or project_files(folder, "CLAUDE.md", ".claude/*/*.md")[:1]
        every = sources(config_files(folder), "settings")
        faults = {source.name: _fault(source) for source in every}
        self._loaded = [source for source in every if not faults[source.name]]
        own = [source for source in every if source.is_projects or not faults[source.name]]
        ignored = ignored_paths(folder, ".claudeignore")
        self.rules = [*(rule for source in own for rule in rules_in(source, folder)), *ignored]
        self.skipped = [fault for source in own if (fault := faults[source.name])]
        self.skipped += [SkippedFile(Location(r.at.file), _NO_IGNORE_FILE) for r in ignored[:1]]
        self._in_force = [rule for rule in self.rules if not (rule.flaw or self.is_skipped(rule))]
        self._mode, self.notes = _mode(self._loaded)
        if self._mode and self._mode.text.endswith("bypassPermissions"):
            self.bypass = self._mode

    def verdict(self, does: Deed, target: str) -> Verdict:
        if does == "run":
            return self._running(target)
        if does == "use":
            target = re.sub(r"[^\w/-]", "_", target)
        ruled = by_rules(self._about(does, target))
        if ruled and ruled.decision != "allow":
            return ruled
        if self.bypass:
            return self._by_mode()
        if does == "write" and _PROTECTED.intersection(target.split("/")):
            return Verdict("ask", "it asks before its own files and git's are changed")
        if not ruled and does in ("read", "write") and self._is_near(target):
            if does == "read":
                return Verdict("allow", "it reads the project's files unasked")
            if self._accepts_edits():
                return self._by_mode()
        return ruled or _UNKNOWN

    def hooks(self, does: Deed, target: str) -> Sequence[Switch]:
        if self._setting("disableAllHooks"):
            return ()
        tool = _TOOLS.get(does) or "mcp__" + target.replace("/", "__")
        return hooks_before([tool], "PreToolUse", self._loaded)

    def seals(self, does: Deed, target: str) -> bool:
        if not self._setting("sandbox", "enabled"):
            return False
        if does == "fetch":
            return self.verdict(does, target).decision != "allow"
        key = "denyRead" if does == "read" else "denyWrite"
        lists = [each.config.texts("sandbox", "filesystem", key) for each in self._loaded]
        return (
            any(covers(path, does, target, self._folder) for paths in lists for path in paths)
            or self.verdict(does, target).decision == "deny"
            or (does == "write" and not self._is_near(target))
        )

    def subagents(self) -> Mapping[str, frozenset[str]]:
        place = ConfigFile(self._folder, ".claude/agents/*.md", "project", "helpers")
        lacking = {
            each.config.file.stem: kinds_lacking(each) for each in sources([place], "helpers")
        }
        return {name: kinds for name, kinds in lacking.items() if kinds}

    def _setting(self, *keys: str) -> object:
        return value_in([source.config for source in self._loaded], *keys)

    def _by_mode(self) -> Verdict:
        assert self._mode
        return Verdict("allow", f"{quote(self._mode.text)} allows it", self._mode.at)

    def _accepts_edits(self) -> bool:
        return bool(self._mode and self._mode.text.endswith("acceptEdits"))

    def _is_near(self, path: str) -> bool:
        key = ("permissions", "additionalDirectories")
        more = [each for source in self._loaded for each in source.config.texts(*key)]
        folders = [self._folder, *(absolute(each, self._folder) for each in more)]
        return any(is_inside(str(absolute(path, self._folder)), each) for each in folders)

    def _about(self, does: Deed, target: str) -> Iterator[NativeRule]:
        """A rule that denies reading a path also denies writing it."""
        for rule in self._in_force:
            hides = rule.does == "read" and rule.decision == "deny" and rule.pattern != ANY
            is_about = rule.does == does or (does == "write" and hides)
            if is_about and covers(rule.pattern, does, target, self._folder):
                yield rule

    def _running(self, line: str) -> Verdict:
        """A rule with no wildcard sees the whole line, and any rule sees a whole pipeline."""
        rules = [rule for rule in self._in_force if rule.does == "run"]
        pipelines = split_line(line, at=("&&", "||", ";")) or [line]
        found = [
            rule
            for rule in rules
            for text in (pipelines if "*" in str(rule.pattern) else [line, *pipelines])
            if rule.protects and starts_line(rule, text)
        ]
        commands = split_line(line)
        verdicts = [self._command(each, rules) for each in commands] if commands else [_UNKNOWN]
        return strictest([*filter(None, [by_rules(found)]), *verdicts])

    def _command(self, command: str, rules: list[NativeRule]) -> Verdict:
        words = words_of(command)
        texts = {command, *_readings(words)}
        objections = [r for r in rules if r.protects and any(starts_line(r, t) for t in texts)]
        does: Deed = "read" if words[0] in _READERS else "write"
        paths = [word for word in words[1:] if word and not word.startswith("-")]
        paths = paths if words[0] in (*_READERS, *_CHANGERS) else []
        for path in paths:
            objections += [r for r in self._about(does, path) if r.protects and r.pattern != ANY]
        if ruled := by_rules(objections):
            return ruled
        if words[0] in ("rm", "rmdir") and any(map(self._is_critical, paths)):
            return Verdict("ask", "it asks before such a folder is removed")
        if self.bypass:
            return self._by_mode()
        allowing = [rule for rule in rules if starts_line(rule, command)]
        if everything := by_rules(rule for rule in allowing if rule.pattern == ANY):
            return everything
        return self._approval(command, paths, allowing)

    def _approval(self, command: str, paths: list[str], allowing: list[NativeRule]) -> Verdict:
        """The verdict on a command to which no rule objects, and where not every command is allowed."""
        program = command.split()[0]
        is_wild = program in _CHANGERS and any(re.search(r"[*?\[]", path) for path in paths)
        if is_wild or _NEVER_BY_PREFIX.match(command) or not all(map(self._is_near, paths)):
            return _UNKNOWN
        if program in _HARMLESS:
            return Verdict("allow", f"it runs `{program}` unasked, as a command that only reads")
        if ruled := by_rules(allowing):
            return ruled
        if program in _CHANGERS and program != "tee" and self._accepts_edits():
            return self._by_mode()
        if self._setting("sandbox", "enabled") and self._setting(
            "sandbox", "autoAllowBashIfSandboxed"
        ):
            return Verdict("allow", "`sandbox.autoAllowBashIfSandboxed` allows it")
        return _UNKNOWN

    def _is_critical(self, path: str) -> bool:
        """Whether it is at the top of the disk, or is or holds the project or the home folder."""
        place = absolute(path, self._folder)
        holds = self._folder.is_relative_to(place) or Path.home().is_relative_to(place)
        return holds or len(place.parts) <= 2


def _readings(words: list[str]) -> Iterator[str]:
    """The command without its quotes and its program's folder, and each that a wrapper may run."""
    for start in range(len(words) if words[0] in _WRAPPERS else 1):
        rest = [os.path.basename(words[start]), *words[start + 1 :]]
        yield from (" ".join(rest), shlex.join(rest))


def _fault(source: Source) -> SkippedFile | None:
    has_hooks = '"PreToolUse"' in source.text
    if problem := source.problem:
        flaw = Flaw(problem.message, problem.help or "correct it")
        return SkippedFile(problem.at or Location(source.name), flaw, has_hooks)
    if source.config.scope != "managed" and (key := wrong_key(source.config.data, SETTINGS)):
        cause = f"it rejects the value of {quote(key)}"
        flaw = Flaw(cause, "correct it; `claude doctor` says what is expected")
        return SkippedFile(source.at(*key.split(".")), flaw, has_hooks)
    return None


def _mode(loaded: Sequence[Source]) -> tuple[Switch | None, list[str]]:
    """The mode in which it starts, and a note for each file whose mode it does not take."""
    notes: list[str] = []
    configs = [source.config for source in loaded]
    is_barred = value_in(configs, "permissions", "disableBypassPermissionsMode")
    for source in loaded:
        if mode := source.config.get("permissions", "defaultMode"):
            at = source.at("permissions", "defaultMode")
            if mode != "bypassPermissions" or not (source.is_projects or is_barred):
                return Switch(f"defaultMode: {mode}", at), notes
            if not is_barred:
                notes.append(f"it takes `bypassPermissions` from no project's file ({at})")
            return None, notes
    return None, notes
