"""Holds a call of a server's tool to guard.json, by the arguments that its catalog marks."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from ..model.server import Server, is_local
from ..model.words import quote
from .answer import Answer, Unclear, strictest
from .call import Act, Call
from .files import contents
from .guard import judge_call
from .guard_file import GuardFile, body_of
from .paths import UnclearPath, places_meant

_STATEMENTS = {"hidden", "read_only", "read", "write"}
_ABOUT_READING = {"hidden", "read"}
# Any other tool that is given a folder may read or change all that is in it.
_STAY_OUT_OF_A_FOLDER = (
    "create_directory",
    "directory_tree",
    "get_file_info",
    "list_directory",
    "list_directory_with_sizes",
)
_RUN_ELSEWHERE = ("docker", "podman", "ssh", "wsl")
_MATCHES_MANY = re.compile(r"[*?]|[@!+]\(")
_IF_NO_FILE = "If it names no file on this machine, the user can write `paths: []` in the catalog"


class MarkedTool(NamedTuple):
    """`name` is the server's name for it."""

    name: str
    server: Server
    effect: str
    paths: Sequence[str] = ()
    urls: Sequence[str] = ()
    roots: Sequence[str] = ()


class _Malformed(Exception):
    """Says what to change in the call."""


def judge_marks(
    tool: MarkedTool, guards: Sequence[GuardFile], arguments: Mapping[str, Any], project: str
) -> tuple[Answer, dict[str, Any]]:
    """The strictest answer, and the arguments to send. Under `files`, each path is sent absolute."""
    to_send = dict(arguments)
    answers, acts = [Answer("allowed", "no rule objects to it")], []
    keys = {key for guard in guards for key in guard["rules"].get("files", {})}
    is_bound = bool(keys & (_ABOUT_READING if tool.effect == "read" else _STATEMENTS))
    try:
        if any("web" in guard["rules"] for guard in guards):
            acts += [Act("fetch", url) for url in _values(arguments, tool.urls)]
        if tool.paths and is_local(tool.server) and (is_bound or tool.effect != "read"):
            starts = _starts(tool, arguments, project)
            if is_bound:
                to_send = _with_absolute_paths(tool, to_send, starts)
            for act in _on_files(tool, to_send, [project, *starts]):
                acts.append(act)
    except _Malformed as fault:
        answers.append(Answer("refused", str(fault)))
    except Unclear as doubt:
        answers.append(Answer("asks", str(doubt)))
    call, home = Call(tool.name, None, tuple(acts), project), os.path.expanduser("~")
    for guard in guards if acts else ():
        rules: GuardFile = {**guard, "rules": {**guard["rules"], "tools": {}}}
        answers.append(judge_call(call, rules, body_of(guard, project), home, project))
    return strictest(answers), to_send


def _starts(tool: MarkedTool, arguments: Mapping[str, Any], project: str) -> list[str]:
    """Where a relative path may start: the call's repository, or a folder on the server's line."""
    words = _values(arguments, tool.roots)
    words = words or [word.rpartition("=")[2] for word in tool.server.get("args", ())]
    paths = [
        os.path.join(project, os.path.expanduser(os.path.expandvars(each)))
        for each in words
        if each
    ]
    return sorted({os.path.realpath(path) for path in paths if os.path.isdir(path)})


def _with_absolute_paths(tool: MarkedTool, arguments: dict[str, Any], starts: list[str]) -> Any:
    """Leaves the server no other way to read a path than the one that is judged."""

    def absolute(written: str) -> str:
        path = os.path.expanduser(written)
        if not os.path.isabs(path) and len(starts) != 1:
            raise _Malformed(f"give {quote(written)} as an absolute path. {_IF_NO_FILE}")
        try:
            return places_meant(path, starts[0] if starts else "/")[0].asked
        except UnclearPath as fault:
            raise _Malformed(str(fault)) from None

    if not (tool.roots or _values(arguments, tool.paths)):
        raise _Malformed(f"name the file or folder in {quote(tool.paths[0])}")
    if os.path.basename(tool.server.get("command", "")) in _RUN_ELSEWHERE:
        raise Unclear(f"its server may see other files than amac does. {_IF_NO_FILE}")
    for mark in tool.paths:
        arguments = _changed(arguments, mark, absolute)
    return arguments


def _on_files(tool: MarkedTool, arguments: Mapping[str, Any], starts: list[str]) -> Iterator[Act]:
    """A tool that writes may show a file too, so it counts as reading it."""
    by_mark, doubts = [], []
    for mark in tool.paths:
        meant: set[str] = set()
        for written in _values(arguments, [mark]):
            try:
                meant.update(path for start in starts for path in _meanings(written, start))
            except UnclearPath as fault:
                doubts.append(str(fault))
        by_mark.append(sorted(meant))
    # A repository's tool that destroys nothing, such as `git_add`, changes no file in a folder.
    is_shallow = tool.name in _STAY_OUT_OF_A_FOLDER or (tool.roots and tool.effect == "write")
    for path in (path for paths in by_mark for path in paths):
        yield Act("read" if is_shallow else "read_all", path)
        if tool.effect != "read":
            yield Act("write" if is_shallow else "write_all", path)
    for sources, targets in permutations(by_mark, 2) if tool.effect != "read" else ():
        yield from (Act("write", path) for path in _made_by_moving(sources, targets))
    if doubts:
        raise Unclear(doubts[0])


def _meanings(written: str, start: str) -> Iterator[str]:
    """Each file that a server may take a path for. `[id].tsx` is a name, or a pattern."""
    path = os.path.expanduser(written)
    for place in places_meant(path, start):
        yield place.asked
        if "[" in path:
            yield from glob.glob(os.path.join(glob.escape(start), path), include_hidden=True)
    yield os.path.normpath(os.path.join(start, path))
    if _MATCHES_MANY.search(path):
        raise UnclearPath("the path has a wildcard in it: name each file")


def _made_by_moving(sources: list[str], targets: list[str]) -> Iterator[str]:
    """The files that would appear if one argument's were moved or copied to another's."""
    for source in sources:
        inside = [entry.path[len(source) :] for entry in contents(source, through_links=False)]
        for target in targets:
            yield from (target + name for name in inside)
            if os.path.isdir(target):
                moved = os.path.join(target, os.path.basename(source))
                yield from (moved + name for name in ["", *inside])


def _values(arguments: Mapping[str, Any], marks: Sequence[str]) -> list[str]:
    found: list[str] = []

    def keep(text: str) -> str:
        found.append(text)
        return text

    for mark in marks:
        _changed(arguments, mark, keep)
    return found


def _changed(value: Any, mark: str, change: Callable[[str], str]) -> Any:
    """Changes each text at a mark such as `pages.source`. Some servers match keys in any case."""
    if value is None or value == "":
        return value
    if isinstance(value, list):
        return [_changed(item, mark, change) for item in value]
    if not mark and isinstance(value, str):
        return change(value)
    if not (mark and isinstance(value, Mapping)):
        raise _Malformed("an argument that names a file or a URL is of the wrong type")
    changed = dict(value)
    for key in value:
        steps, name = f"{mark}.".split("."), key.upper().casefold().split(".")
        if [step.upper().casefold() for step in steps[: len(name)]] == name:
            changed[key] = _changed(value[key], ".".join(steps[len(name) : -1]), change)
    return changed
