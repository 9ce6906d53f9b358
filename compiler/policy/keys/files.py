"""`files`: the paths that a role may not read or write, and the only ones that it may."""

import re
from collections.abc import Iterable, Iterator

from ...enforce.files import FileRules, Pattern
from ...model.boundaries import Boundary, BoundaryKey
from ...model.catalog import Toolbox, Word
from ...model.findings import Finding
from ...model.roles import Role
from ...model.weakening import ToolMatch, Weakening
from ...model.words import listing
from ..patterns import SYSTEM_FOLDERS, path_pattern, uncovered
from .base import Entry
from .boundary import PatternLists, Statements, lists_under, malformed

# How a shell, Windows or a host's settings would spell a path, and what to write instead.
_NOT_A_PATTERN = {
    r"^\s*$": ("is empty", "give a path, or remove it"),
    r"[\x00-\x1f]": ("has a control character in it", "give each path as one item of the list"),
    r"^!": ("takes paths out again, which `files` cannot do", "list only the paths that you mean"),
    r"^#": ("is a comment in a `.gitignore`", "start it with `\\#` if that is the file's name"),
    r"^(Read|Edit|Write)\(.*\)$": ("is a host's rule", "write only the path"),
    r"^\$[A-Z{]|\$\{|%\w+%": ("has a variable in it", "write `~/x` for the home folder"),
    r"^~($|[\w-]+/)": ("is not expanded", "write `~/` for the home folder, or `//x` for `/x`"),
    r"^[A-Za-z]:[/\\]|\\[\w.]": ("is a Windows path", "write it with `/`, from the body"),
    r"\{.*,.*\}": ("has braces, which are not expanded", "list each path"),
    r"^\s|\s$|, | - ": ("has a stray blank, comma or dash in it", "give each path as one item"),
    r"^(\.\w|\*\.)[^ /\\]* |/ |(?<!\\) (\.\w|\*\.|~/)": (
        "seems to be several paths",
        "put a comma between them, or `\\` before a blank that is part of a name",
    ),
    rf"^/({'|'.join(SYSTEM_FOLDERS)})(/|$)": (
        "could be the machine's folder or the agent's",
        "start it with `//` for the machine's, or with `./` for the one in the agent's folder",
    ),
    r"(^|/)\.\.(/|$)": ("has `..` in it", "outside the body, write `~/x`, or `//x` for `/x`"),
    r"[^/]//|^///|/\.(/|$)": ("has an empty step in it", "take out the extra `/` or `./`"),
}


class Files(PatternLists):
    name = "files"

    def parse(self, entry: Entry) -> Statements:
        return lists_under(entry, "files.hidden", "files.read_only", "files.read", "files.write")

    def fault(self, pattern: Word, key: BoundaryKey, toolbox: Toolbox) -> Finding | None:
        for spelling, (cause, help) in _NOT_A_PATTERN.items():
            if re.search(spelling, pattern.text):
                return malformed(pattern, cause, help)
        try:
            path_pattern(pattern.text)
        except (ValueError, re.error):
            help = "write it as in a `.gitignore`, with `\\` before a `[` that is part of the name"
            return malformed(pattern, "matches no path", help)
        return None

    def compare(self, was: Role, now: Role, tools: ToolMatch) -> Iterator[Weakening]:
        for message in lost_files(file_rules(was.boundaries), file_rules(now.boundaries)):
            yield Weakening(kind=self.name, message=message, at=now.at)


def file_rules(boundaries: Iterable[Boundary]) -> FileRules:
    """A role's `files`, as the guard reads them."""
    rules: FileRules = {}
    for key, texts in boundaries:
        if key == "files.hidden":
            rules["hidden"] = list(map(path_pattern, texts))
        elif key == "files.read_only":
            rules["read_only"] = list(map(path_pattern, texts))
        elif key == "files.read":
            rules.setdefault("read", []).append(list(map(path_pattern, texts)))
        elif key == "files.write":
            rules.setdefault("write", []).append(list(map(path_pattern, texts)))
    return rules


def lost_files(was: FileRules, now: FileRules) -> Iterator[str]:
    """Says which of the old rules the new ones do not imply."""
    hidden = now.get("hidden", [])
    unwritten = hidden + now.get("read_only", [])
    if lost := uncovered(was.get("hidden", []), by=hidden):
        yield f"no longer hidden: {listing(lost, 6)}"
    if lost := uncovered(was.get("read_only", []), by=unwritten):
        yield f"no longer read-only: {listing(lost, 6)}"
    if lost := uncovered(was.get("own", []), by=unwritten + now.get("own", [])):
        yield f"its own rules can be changed unasked in {listing(lost, 6)}"
    yield from _wider("read", was.get("read", []), now.get("read", []))
    yield from _wider("write", was.get("write", []), now.get("write", []))


def _wider(key: str, was: list[list[Pattern]], now: list[list[Pattern]]) -> Iterator[str]:
    if was and not now:
        yield f"`files.{key}` is gone"
        return
    for allowed in was:
        if added := min((uncovered(patterns, by=allowed) for patterns in now), key=len):
            yield f"`files.{key}` now also has {listing(added, 6)}"


FILES = Files()
