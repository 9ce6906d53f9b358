"""Works out which of a tool's arguments name a place: a file, a web address or a repository."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from ..model.catalog import PLACES, Tool

# The arguments under each of `PLACES`.
Places = dict[str, tuple[str, ...]]

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+")
_FOLDER = {"path", "dir", "directory", "dirname", "dirpath", "folder", "root"}
_FILE = _FOLDER | {"file", "filename", "filepath", "pathname", "outfile", "outdir", "infile"}
_URL = {"url", "uri", "href", "link", "endpoint", "website", "webhook"}
_REPOSITORY = {"repo", "repository", "project", "workspace", "working", "work", "git"}
_WORKING_FOLDER = {"cwd", "workdir", "worktree"}
# These name a file only in a tool that handles files, as in `move_file(source, destination)`.
_FROM = {"source", "src", "from", "input"}
_TO = {"destination", "dest", "dst", "to", "output"}


def guessed_places(tool: str, arguments: Collection[str], settled: Collection[str]) -> Places:
    """Sort a tool's arguments by their names alone, leaving out those that are `settled`."""
    unsettled = [name for name in arguments if name not in settled]
    return by_place({name: place_by_name(name, tool, arguments) for name in unsettled})


def outer_name(mark: str, arguments: Collection[str]) -> str:
    """Return `a` for the mark `a.b`, unless the tool has an argument with that very name."""
    return mark if mark in arguments else mark.partition(".")[0]


def by_place(place_of: Mapping[str, str | None]) -> Places:
    """Group arguments by the place that each was given."""
    return {
        place: tuple(sorted(name for name in place_of if place_of[name] == place))
        for place in PLACES
    }


def with_places_of(other: Tool, tool: Tool) -> Tool:
    """Add the places that another description of the same tool has."""
    return replace(
        tool,
        paths=tuple(sorted({*tool.paths, *other.paths})),
        urls=tuple(sorted({*tool.urls, *other.urls})),
        roots=tuple(sorted({*tool.roots, *other.roots})),
    )


def place_by_name(argument: str, tool: str, arguments: Collection[str]) -> str | None:
    """Tell from its name which of `PLACES` an argument of a tool belongs under, if any."""
    words = _words(argument)
    if len(words) > 1 and words[-1] in ("name", "list"):  # `file_name`, `url_list`
        words.pop()
        if words[-1] not in _FILE | _URL:
            return None
    if not words:
        return None
    last = words[-1]
    if last in _URL:
        return "urls"
    if last in _WORKING_FOLDER or (last in _FOLDER and _REPOSITORY.issuperset(words[:-1] or [""])):
        return "roots"
    if last in _FILE or words[:2] in (["path", "to"], ["file", "to"]):
        return "paths"
    if len(words) == 1 and last in _FROM | _TO | {"target"} and _moves_files(tool, arguments):
        return "paths"
    return None


def _moves_files(tool: str, arguments: Collection[str]) -> bool:
    words = set(_words(tool))
    if words & (_FILE | {"move", "copy", "mv", "cp", "symlink"}):
        return True
    names = {name.lower() for name in arguments}
    return bool(names & {"source", "src"} and names & {"destination", "dest", "dst"})


def _words(name: str) -> list[str]:
    """Split `filePaths` or `file_paths` into `file` and `path`."""
    return [re.sub("ies$", "y", word.lower()).removesuffix("s") for word in _WORD.findall(name)]
