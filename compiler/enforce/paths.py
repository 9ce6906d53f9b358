"""Finds the files that a path could mean on this machine."""

import os
import re
import stat
import unicodedata
from typing import NamedTuple

_MOST_LINKS = 40
_LONGEST_PATH = 4096
# Servers expand `~`, strip quotes and blanks, and take a backslash for a slash. To git, a name
# that starts with a colon is an instruction, such as `:!x` for "all but x".
_NOT_PLAIN = re.compile(
    r"""^~|[\x00-\x1f\x7f\\\ud800-\udfff]|\$[{(]|^[\s"']|[\s"']$|(^|/):|^[A-Za-z][\w+.-]*://"""
)
_VARIABLE = re.compile(r"\$\w+")
_BRACES = r"\{[^{}]*(,|\.\.)"
_EXPANDED = re.compile(rf"{_VARIABLE.pattern}|{_BRACES}")
_WILDCARD = re.compile(rf"[*?\[]|[@!+]\(|{_BRACES}")
_ONE_CHARACTER = re.compile(r"\?|\[[\w.]+\]")


class UnclearPath(Exception):
    """The path could mean more than one file. The message says why."""


class Place(NamedTuple):
    """Three absolute paths with no `..`, which differ only if there are links on the way.

    `asked` keeps the links. `entry` keeps only the last name, which is what a tool moves or
    deletes. `target` keeps none, and is what a tool reads or writes.
    """

    asked: str
    entry: str
    target: str


def places_meant(written: str, base: str) -> list[Place]:
    """The place that a call's path names, and then any other that a server might take it for.

    `base` is a real folder, where a relative path starts. The file need not exist yet.
    """
    if not written or len(written) > _LONGEST_PATH:
        raise UnclearPath("the path is empty, or too long")
    place = place_of(written, base) if not _NOT_PLAIN.search(written) else None
    if place is None or _NOT_PLAIN.search(place.asked):
        raise UnclearPath(
            "the path is not plain: give it with no `~`, `${`, quotes, backslash, scheme "
            "or name that starts with `:`"
        )
    if not _exists_as_written(place.asked, _EXPANDED):
        raise UnclearPath("the path has `$NAME` or `{a,b}` in it, and no file has that very name")
    if _VARIABLE.search(place.asked):
        # A shell would leave out a variable that is not set.
        return [place, place_of(_VARIABLE.sub("", place.asked), base)]
    return [place]


def folder_named(written: str, base: str = "/") -> Place:
    """The place of a folder in a policy, where `~` is the home folder."""
    return place_of(os.path.expanduser(written), base)


def place_of(path: str, base: str) -> Place:
    names = [name for name in os.path.join(base, path).split("/") if name not in ("", ".")]
    # After a link, `..` is one folder to the system and another to most servers.
    settled = max((index + 1 for index, name in enumerate(names) if name == ".."), default=0)
    asked = os.path.join(_resolved("/".join(names[:settled])), *names[settled:])
    folder, name = os.path.split(asked)
    folder = _resolved(folder)
    return Place(asked=asked, entry=os.path.join(folder, name), target=_resolved(name, folder))


def is_under(place: Place, folders: list[Place]) -> bool:
    """A link must lie in one of the folders, or be one, and also lead into one."""

    def is_in_one(path: str) -> bool:
        return any(_is_inside(path, folder.target) for folder in folders)

    is_a_folder = any(place.entry == folder.entry for folder in folders)
    return is_in_one(place.target) and (is_a_folder or is_in_one(place.entry))


def overlaps(place: Place, folders: list[Place]) -> bool:
    """Whether it is inside a folder or holds one, even on a file system that ignores case."""
    paths = set(map(_folded, place))
    return any(
        _is_inside(path, folder) or _is_inside(folder, path)
        for folder in _spellings(folders)
        for path in paths
    )


def refuse_wildcards(place: Place, folders: list[Place]) -> None:
    """Lets `[slug].tsx` pass only if it exists and, as a pattern, matches nothing in the folders."""
    if not _WILDCARD.search(place.asked):
        return
    if not _exists_as_written(place.asked, _WILDCARD):
        raise UnclearPath("the path has a wildcard in it: name each file")
    spellings = _spellings(folders)
    if any(_may_match(_folded(path), folder) for path in place for folder in spellings):
        raise UnclearPath("the path has a wildcard in it, which could match a file there")


def _may_match(pattern: str, folder: str) -> bool:
    """Compares up to the first wildcard that can match many characters. In git those match `/`."""
    pattern = _ONE_CHARACTER.sub("\0", pattern) + "/"
    start = _WILDCARD.split(pattern, maxsplit=1)[0]
    return all(own in ("\0", its) for own, its in zip(start, folder + "/", strict=False))


def _exists_as_written(path: str, special: re.Pattern[str]) -> bool:
    """Whether the path exists up to the last name with special characters. The rest may be new."""
    end = max((found.end() for found in special.finditer(path)), default=0)
    return not end or os.path.lexists(path[:end] + path[end:].partition("/")[0])


def _resolved(path: str, base: str = "/") -> str:
    """Like `os.path.realpath`, but refuses a loop and a name that it cannot look at."""
    resolved = "" if path.startswith("/") else base.rstrip("/")
    links = 0
    waiting = path.split("/")[::-1]
    while waiting:
        name = waiting.pop()
        if name == "..":
            resolved = resolved.rpartition("/")[0]
        elif name not in ("", "."):
            target = _link_target(resolved, name)
            if target is None:
                resolved += "/" + name
                continue
            links += 1
            if links > _MOST_LINKS:
                raise UnclearPath("the path goes through too many links")
            if target.startswith("/"):
                resolved = ""
            waiting += target.split("/")[::-1]
    return resolved or "/"


def _link_target(folder: str, name: str) -> str | None:
    path = f"{folder}/{name}"
    try:
        if stat.S_ISLNK(os.lstat(path).st_mode):
            return os.readlink(path)
    except (FileNotFoundError, NotADirectoryError):
        _refuse_a_twin(folder or "/", name)
    except (OSError, ValueError):
        raise UnclearPath("the path cannot be followed") from None
    return None


def _refuse_a_twin(folder: str, missing: str) -> None:
    """Refuses a missing name if another differs only in code points: some servers take that one."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        raise UnclearPath("the path cannot be followed") from None
    if _composed(missing) in map(_composed, names):
        raise UnclearPath("the path has a name that looks like another, and is spelt differently")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _folded(path: str) -> str:
    return _composed(path).casefold()


def _spellings(folders: list[Place]) -> set[str]:
    return {_folded(path) for folder in folders for path in folder}


def _is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
