"""Asks other programs what only they can tell: shfmt, sed, git and rg. None of them runs the line."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from ..answer import Unclear

MOST_CHARACTERS = 1 << 20
MOST_DEPTH = 200
_MOST_SECONDS = 3

# A part of shfmt's syntax tree, whose fields are those of mvdan.cc/sh/v3/syntax.
Node = dict[str, Any]


class TooLarge(Exception):
    """The line is past a limit of size or nesting."""


def syntax_tree(line: str) -> Node:
    if len(line) > MOST_CHARACTERS:
        raise TooLarge(f"the line has more than {MOST_CHARACTERS:,} characters")
    if _bracket_depth(line) > MOST_DEPTH:
        raise TooLarge(f"the line nests brackets more than {MOST_DEPTH} deep")
    command = [_shfmt(), "--language-dialect=bash", "--to-json"]
    text = line.encode(errors="surrogatepass")
    try:
        shfmt = subprocess.run(command, input=text, capture_output=True, timeout=_MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise TooLarge("the line has too many commands, or nests them too deeply") from None
    if shfmt.returncode:
        raise Unclear("the line is not valid bash")
    parsed: Node = json.loads(shfmt.stdout)
    return parsed


def _bracket_depth(line: str) -> int:
    """Counts quoted brackets too, so it is only good for a limit."""
    steps = (1 if bracket in "({" else -1 for bracket in re.findall(r"[(){}]", line))
    return max(accumulate(steps), default=0)


def _shfmt() -> str:
    """The one that shfmt-py installed beside amac, and never one that the agent's `PATH` has."""
    beside = os.path.join(os.path.dirname(sys.executable), "shfmt")
    if os.path.exists(beside):
        return beside
    from importlib.metadata import files

    return next(str(file.locate()) for file in files("shfmt-py") or () if file.stem == "shfmt")


def is_plain_sed(scripts: Sequence[str], extended: bool) -> bool:
    """Whether GNU sed accepts the scripts with its commands that run, read and write switched off."""
    command = ["sed", "--sandbox", "--quiet", *(["-E"] if extended else [])]
    command += [f"--expression={script}" for script in scripts]
    done = _run(command, folder="/")
    return done is not None and done.returncode == 0


def seen_by_git(path: str, folder: str) -> list[str] | None:
    """The files under a path that git tracks or would add. None if it is in no repository."""
    command = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "-z"]
    return _listed([*command, "--cached", "--others", "--exclude-standard", "--", path], folder)


def searched_by_ripgrep(flags: Sequence[str], path: str, folder: str) -> list[str] | None:
    """The files under a path that rg would search with these flags. None if it cannot say."""
    return _listed(["rg", *flags, "--files", "--null", "--", path], folder)


def _listed(command: list[str], folder: str) -> list[str] | None:
    done = _run(command, folder)
    if done is None or done.returncode:
        return None
    return [os.path.join(folder, name) for name in os.fsdecode(done.stdout).split("\0") if name]


def _run(command: list[str], folder: str) -> "subprocess.CompletedProcess[bytes] | None":
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, cwd=folder, capture_output=True)
    except (OSError, ValueError):
        return None
