"""Where on disk a file server works, and how two limits by folder compare."""

import os
import posixpath
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ...artifacts.git import repository_root
from ...model.limits import ABOUT_PATHS, Limit
from ...model.server import Server

# Commands whose first plain argument is the server's own program.
_RUNNERS = ("npx", "bunx", "pnpx", "uvx", "pipx", "uv", "node", "deno", "bun", "python")
_SUBCOMMANDS = ("run", "exec", "tool")
# Commands whose arguments may name folders of a container or of another machine, or a script.
_OPAQUE = ("docker", "podman", "ssh", "wsl", "env", "sh", "bash", "cmd")
_FOLDER_FLAGS = ("--repository", "-r", "--root")
_FLAGS_WITH_NO_VALUE = ("-y", "--yes", "--", "-m")


class Folders(NamedTuple):
    """Absolute paths with no symlink in them."""

    paths: tuple[str, ...]

    def overlap(self, other: "Folders") -> bool:
        """Whether a file can be in both, even on a file system that ignores case."""
        return any(
            _is_inside(own, its) or _is_inside(its, own)
            for own in map(str.casefold, self.paths)
            for its in map(str.casefold, other.paths)
        )

    def with_their_repositories(self) -> "Folders":
        """Git works on the whole repository, in whichever of its folders it is started."""
        tops = {str(repository_root(Path(path)) or path) for path in self.paths}
        return Folders(tuple(sorted(tops)))

    def within(self, other: "Folders") -> bool:
        return all(any(_is_inside(own, its) for its in other.paths) for own in self.paths)


ANYWHERE = Folders(("/",))


def _is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _real(folder: str, start: Path) -> str:
    return os.path.realpath(start / os.path.expanduser(folder))


def server_folders(server: Server | None, root: Path) -> Folders:
    """The folders on the command line of a server that starts in `root`.

    A server is taken to work anywhere, unless its command line plainly names a folder that exists.
    """
    if not server or "command" not in server:
        return ANYWHERE
    command = posixpath.basename(server["command"]).rstrip("0123456789.")
    arguments = server.get("args", ())
    if command in _OPAQUE or any("$" in word or not word.isprintable() for word in arguments):
        return ANYWHERE
    words = [word for word in _plain_words(arguments) if word not in _SUBCOMMANDS]
    if command in _RUNNERS:
        words = words[1:]
    paths = sorted({_real(word, root) for word in words})
    return Folders(tuple(paths)) if any(map(os.path.isdir, paths)) else ANYWHERE


def _plain_words(arguments: list[str]) -> Iterator[str]:
    """Each argument but flags and their values: `--cache-dir tmp` does not confine a server."""
    for previous, word in pairwise(["", *arguments]):
        flag, has_value, value = word.partition("=")
        if has_value and flag in _FOLDER_FLAGS:
            yield value
        elif word.startswith("-"):
            continue
        elif not _takes_a_value(previous) or previous in _FOLDER_FLAGS:
            yield word


def _takes_a_value(word: str) -> bool:
    return word.startswith("-") and "=" not in word and word not in _FLAGS_WITH_NO_VALUE


def real_limit(limit: Limit, root: Path) -> Limit:
    """The limit's condition alone, with no argument, and with each folder where it really is."""
    if limit.kind not in ABOUT_PATHS:
        return limit._replace(argument="")
    paths = sorted({_real(folder, root / limit.base) for folder in limit.values})
    return Limit(argument="", kind=limit.kind, values=tuple(paths))


def is_as_tight(limit: Limit, other: Limit) -> bool:
    """Whether one real limit lets through nothing that another refuses."""
    if (limit.kind, other.kind) == ("under", "not_under"):
        return not Folders(limit.values).overlap(Folders(other.values))
    return limit.implies(other)


def confines_the_repository(limit: Limit, other: Limit) -> bool:
    """The same for a limit on the argument that picks a repository, and another on its files."""
    if limit.kind != "under":
        return False
    whole = Folders(limit.values).with_their_repositories()
    return is_as_tight(limit._replace(values=whole.paths), other)
