"""Holds a path to a role's `files`, by the name that it was given and by where its links lead."""

import os
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import NotRequired, TypedDict

from .answer import Answer, Unclear

MOST_ENTRIES = 200_000
# Python imports these from any folder on its path, such as that of an editable install.
_RUN_AT_START = frozenset(["sitecustomize", "usercustomize"])
_LONGEST_PATH = 4096


class Pattern(TypedDict):
    """A `.gitignore` pattern as `compile` leaves it.

    `regex` is searched for in a path from `root`: `.`, `~`, `/`, or a way from `<project>`, the
    folder that holds the artifacts. `literal` is the one path from there that a pattern with no
    wildcard names.
    """

    text: str
    root: str
    regex: str
    literal: NotRequired[str]


class FileRules(TypedDict, total=False):
    """`read` and `write` have a list for each role that sets them, and a path must be in all.

    `own` are the files that hold the agent's own rules.
    """

    hidden: list[Pattern]
    read_only: list[Pattern]
    read: list[list[Pattern]]
    write: list[list[Pattern]]
    own: list[Pattern]


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


class Files:
    """Each method takes an absolute path, which need not exist, and gives None if nothing objects."""

    def __init__(self, rules: FileRules, body: str, home: str, project: str | None = None) -> None:
        self.rules = rules
        self.body = os.path.realpath(body)
        self.home = os.path.realpath(home)
        self._roots = {".": self.body, "~": self.home, "/": "/"}
        for root in {pattern["root"] for pattern in rules.get("own", [])} - self._roots.keys():
            self._roots[root] = os.path.realpath(root.replace("<project>", project or body))
        self._linked = self._linked_targets()

    def reading(self, path: str) -> Answer | None:
        written, _, real = names = _names(path)
        if pattern := self._first_match(self.rules.get("hidden", []), names):
            return self._refusal(written, "is hidden", "hidden", [pattern])
        for patterns in self.rules.get("read", []):
            if not self._covers(patterns, real):
                return self._refusal(written, "is not among the files to read", "read", patterns)
        return None

    def writing(self, path: str) -> Answer | None:
        """Some commands replace a link and others write through it, so both places count."""
        written, link, real = names = _names(path)
        if pattern := self._first_match(self.rules.get("hidden", []), names):
            return self._refusal(written, "is hidden", "hidden", [pattern])
        if pattern := self._first_match(self.rules.get("read_only", []), names):
            return self._refusal(written, "is read-only", "read_only", [pattern])
        for patterns in self.rules.get("write", []):
            if not (self._covers(patterns, link) and self._covers(patterns, real)):
                return self._refusal(written, "is not among the files to write", "write", patterns)
        if pattern := self._first_match(self.rules.get("own", []), names + self._at_top(names)):
            reason = f"`{self.shown(written)}` holds rules of the agent's own"
            return Answer("asks", reason, f"own rules: {pattern['text']}")
        if any(".git" in name.lower().split("/") for name in map(self.shown, names)):
            reason = f"`{self.shown(written)}` belongs to git, whose settings can start programs"
            return Answer("asks", reason, "own rules: .git")
        if self._is_program(link) or self._is_program(real):
            reason = f"`{self.shown(written)}` would change a command, or amac itself"
            return Answer("asks", reason, "own rules: programs")
        return None

    def is_outside(self, path: str) -> bool:
        _, link, real = _names(path)
        return not (is_inside(link, self.body) and is_inside(real, self.body))

    def shown(self, path: str) -> str:
        return os.path.relpath(path, self.body) if is_inside(path, self.body) else path

    def _at_top(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """Where a subfolder's dotted entries and locks would be, if it were the body.

        A host that is started in a subfolder, or reads a file there, obeys the settings in it.
        """
        moved = []
        for steps in (self.shown(name).split("/") for name in names if is_inside(name, self.body)):
            for depth, step in enumerate(steps[1:], 1):
                if step.startswith(".") or step.endswith(".lock"):
                    moved.append(os.path.join(self.body, *steps[depth:]))
        return tuple(moved)

    def _is_program(self, path: str) -> bool:
        """Whether a file is on `PATH` or in the Python environment that runs the guard."""
        if not _RUN_AT_START.isdisjoint(step.partition(".")[0] for step in path.split("/")):
            return True
        on_path, installed = self._program_folders
        in_folder = path in on_path or os.path.dirname(path) in on_path
        return in_folder or any(is_inside(path, folder) for folder in installed)

    @cached_property
    def _program_folders(self) -> tuple[set[str], list[str]]:
        on_path = {os.path.realpath(os.path.join(self.body, each)) for each in os.get_exec_path()}
        package = os.path.dirname(os.path.dirname(__file__))
        installed = [package, *filter(lambda each: each.endswith("-packages"), sys.path)]
        return on_path - {self.body}, list(map(os.path.realpath, installed))

    def _refusal(self, path: str, cause: str, key: str, patterns: list[Pattern]) -> Answer:
        texts = ", ".join(pattern["text"] for pattern in patterns)
        return Answer("refused", f"`{self.shown(path)}` {cause}", f"files.{key}: {texts}")

    def _first_match(self, patterns: list[Pattern], names: tuple[str, ...]) -> Pattern | None:
        """A safeguard is read widely: under any name of the path, and whatever its case."""
        for pattern in patterns:
            target = self._linked.get(pattern["text"])
            for name in dict.fromkeys(names):
                if self._matches(pattern, name, re.IGNORECASE):
                    return pattern
                if target and is_inside(name, target):
                    return pattern
        return None

    def _covers(self, patterns: list[Pattern], path: str) -> bool:
        return any(self._matches(pattern, path, re.NOFLAG) for pattern in patterns)

    def _matches(self, pattern: Pattern, path: str, flags: re.RegexFlag) -> bool:
        root = self._roots[pattern["root"]].rstrip("/")
        if not is_inside(path, root or "/"):
            return False
        inner = path[len(root) + 1 :]
        if re.search(pattern["regex"], inner, flags | re.DOTALL):
            return True
        # `src/` matches only a folder, which is what a missing path may become.
        as_folder = re.search(pattern["regex"], inner + "/", flags | re.DOTALL)
        return bool(as_folder) and not os.path.isfile(path)

    def _linked_targets(self) -> dict[str, str]:
        """Where each safeguard's path really leads, if it goes through a link."""
        rules, targets = self.rules, {}
        for pattern in rules.get("hidden", []) + rules.get("read_only", []) + rules.get("own", []):
            if "literal" in pattern:
                path = os.path.join(self._roots[pattern["root"]], pattern["literal"])
                if (real := os.path.realpath(path)) != path:
                    targets[pattern["text"]] = real
        return targets


def _names(path: str) -> tuple[str, str, str]:
    """The path as written, the folder entry that it names, and the file that this leads to."""
    if len(path) > _LONGEST_PATH or "\0" in path:
        raise Unclear("a path is too long, or has a null character")
    written = "/" + os.path.normpath(path).lstrip("/")
    folder, name = os.path.split(path.rstrip("/") or "/")
    link = os.path.normpath(os.path.join(os.path.realpath(folder), name))
    real = os.path.realpath(link) if os.path.islink(link) else link
    # These mean another file in each process, or a connection.
    for each in (written, real):
        if is_inside(each, "/proc") or is_inside(each, "/dev"):
            raise Unclear(f"`{written}` is no ordinary file")
    return written, link, real


def contents(folder: str, through_links: bool) -> Iterator[os.DirEntry[str]]:
    """Every entry at any depth of a folder. Git's own files are left out, but for `.git` itself."""
    waiting, seen, count = [folder], {os.path.realpath(folder)}, 0
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                entries = list(listing)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            raise Unclear(f"`{error.filename}` cannot be listed") from None
        count += len(entries)
        if count > MOST_ENTRIES:
            raise Unclear(f"`{folder}` has more than {MOST_ENTRIES:,} entries")
        for entry in entries:
            yield entry
            if entry.name == ".git" or not entry.is_dir(follow_symlinks=through_links):
                continue
            if entry.is_symlink():
                if (real := os.path.realpath(entry.path)) in seen:
                    continue
                seen.add(real)
            waiting.append(entry.path)
