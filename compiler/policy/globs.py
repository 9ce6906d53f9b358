"""The files that a glob matches, on disk or in a commit. What cannot be read is never skipped."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from ..artifacts.folders import Kind, entries_on_disk
from ..formats.text import Reader, read_bytes


def _real_on_disk(path: Path) -> Path:
    return Path(os.path.realpath(path))


class Source(NamedTuple):
    """Where a project's files are read: on disk, or in a commit.

    `entries` lists a folder, and `real` follows the symlinks in a path.
    """

    read: Reader = read_bytes
    entries: Callable[[Path], Mapping[str, Kind]] = entries_on_disk
    real: Callable[[Path], Path] = _real_on_disk


def is_glob(text: str) -> bool:
    return any(character in text for character in "*?[")


def matching_files(folder: Path, pattern: str, source: Source) -> list[Path]:
    """Raises OSError for a folder or a symlink that could hold a match, and cannot be read."""
    parts = list(Path(pattern).parts)
    while not is_glob(parts[0]):
        folder /= parts.pop(0)
    if parts[-1] == "**":
        parts.append("*")
    found = [folder]
    for position, part in enumerate(parts, start=1):
        if part == "**":
            found = list(_with_subfolders(found, source))
        elif part == os.pardir:
            found = [each / part for each in found]
        else:
            wanted: Kind = "file" if position == len(parts) else "folder"
            found = [path for each in found for path in _children(each, part, wanted, source)]
    return found


def _children(folder: Path, pattern: str, wanted: Kind, source: Source) -> Iterator[Path]:
    for name, kind in source.entries(folder).items():
        if _matches(name, pattern) and _followed(folder / name, kind, source) == wanted:
            yield folder / name


def _with_subfolders(folders: list[Path], source: Source) -> Iterator[Path]:
    """Visits each real folder once. Symlinks come last, so that a folder keeps its own name."""
    seen = set()
    waiting = deque(folders)
    while waiting:
        folder = waiting.popleft()
        real = source.real(folder)
        if real in seen:
            continue
        seen.add(real)
        yield folder
        for name, kind in sorted(source.entries(folder).items()):
            if not _matches(name, "*") or _followed(folder / name, kind, source) != "folder":
                continue
            if kind == "link":
                waiting.append(folder / name)
            else:
                waiting.appendleft(folder / name)


def _matches(name: str, pattern: str) -> bool:
    """As in a shell, a name that starts with a dot matches only a pattern that does."""
    return fnmatch(name, pattern) and (pattern.startswith(".") or not name.startswith("."))


def _followed(path: Path, kind: Kind, source: Source) -> Kind:
    if kind != "link":
        return kind
    try:
        source.entries(path)
    except NotADirectoryError:
        return "file"
    return "folder"
