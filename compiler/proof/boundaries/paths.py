"""Compares patterns of paths by what they mean. Where that is not certain, the answer is no."""

from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

_ANY_DEPTH = "**"
_WILDCARDS = frozenset("*?[\\")


class Place(NamedTuple):
    """What some `steps` lead to from `root` (`.`, `~` or `/`), with all that is in it.

    With `is_folder`, a plain file there is no part of it.
    """

    root: str
    steps: tuple[str, ...]
    is_folder: bool

    def start(self, body: Path) -> Path:
        return {".": body, "~": Path.home().resolve(), "/": Path("/")}[self.root]

    def on_disk(self, body: Path) -> Path:
        """The file or folder that holds all that it can match."""
        plain_steps = takewhile(_is_plain, self.steps)
        return self.start(body).joinpath(*plain_steps)


def place_of(pattern: str) -> Place:
    root = "/" if pattern.startswith("//") else "~" if pattern.startswith("~/") else "."
    steps = [step for step in pattern.removeprefix("~/").split("/") if step not in ("", ".")]
    if steps and root == "." and "/" not in pattern.rstrip("/"):
        steps.insert(0, _ANY_DEPTH)
    is_folder = pattern.endswith("/")
    if not is_folder and steps[-1:] == ["*"]:
        steps[-1] = _ANY_DEPTH
    while steps[-1:] == [_ANY_DEPTH]:
        is_folder = True
        steps.pop()
    return Place(root=root, steps=tuple(steps), is_folder=is_folder)


def covers(wide: str, narrow: str) -> bool:
    """Whether one pattern matches every path that another does."""
    outer, inner = place_of(wide), place_of(narrow)
    if not outer.steps:
        return outer.root in (inner.root, "/")
    if outer.root != inner.root:
        return False
    # How many of the inner steps the outer ones can have taken so far.
    taken = {0}
    for step in outer.steps:
        if step == _ANY_DEPTH and taken:
            taken = set(range(min(taken), len(inner.steps) + 1))
        else:
            left = [count for count in taken if count < len(inner.steps)]
            taken = {count + 1 for count in left if _fits(inner.steps[count], step)}
    if outer.is_folder and not inner.is_folder:
        taken.discard(len(inner.steps))
    return bool(taken)


def _fits(step: str, pattern: str) -> bool:
    if step == _ANY_DEPTH:
        return False
    if pattern in (step, "*"):
        return True
    is_plain = _is_plain(step) and not set(pattern) & set("[\\")
    return is_plain and fnmatchcase(step, pattern)


def _is_plain(step: str) -> bool:
    return _WILDCARDS.isdisjoint(step)
