"""Revisions as `diff` names them, and the files that a glob matches at one."""

import os
import re
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from ..model.findings import CannotRun
from ..model.words import quote
from .git import Revision

_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)")


class Commit(Revision):
    def matching(self, folder: str, pattern: str) -> list[str]:
        """As `glob` would have found them in a checkout."""
        start = os.path.normpath(os.path.join(os.path.realpath(folder), pattern))
        parts = Path(os.path.relpath(start, self._top)).parts
        found = [name for name in self._names if _matches(tuple(name.split("/")), parts)]
        return [os.path.join(self._top, name) for name in found]

    @cached_property
    def _names(self) -> list[str]:
        listing = self._git("ls-tree", "-r", "-z", "--name-only", self._commit) or b""
        return os.fsdecode(listing).split("\0")

    def shared_with(self, other: "Commit") -> str:
        found = self._git("merge-base", self._commit, other._commit)
        if found is None:
            raise CannotRun("the two revisions have no common ancestor", "fetch more history")
        return found.decode().strip()


def _matches(names: tuple[str, ...], patterns: tuple[str, ...]) -> bool:
    if not names or not patterns:
        return not names and not patterns
    is_hidden = names[0].startswith(".") and not patterns[0].startswith(".")
    if patterns[0] == "**":
        goes_deeper = not is_hidden and _matches(names[1:], patterns)
        return goes_deeper or _matches(names, patterns[1:] or ("*",))
    is_match = not is_hidden and fnmatchcase(names[0], patterns[0])
    return is_match and _matches(names[1:], patterns[1:])


def both_sides(written: str, inside: Path) -> tuple[Commit, Commit | None]:
    """`A` is set against the working tree, `A..B` against B, and `A...B` is B since they parted."""
    found = _RANGE.fullmatch(written)
    if found is None:
        return Commit(written, inside), None
    first, dots, second = found.groups()
    if ".." in second:
        raise CannotRun(f"{quote(written)} is not a range", "write `A..B`")
    old, new = Commit(first or "HEAD", inside), Commit(second or "HEAD", inside)
    if dots == "...":
        old = Commit(old.shared_with(new), inside)
    return old, new
