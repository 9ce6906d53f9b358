"""Lists a folder on disk in the form in which a commit lists one."""

import errno
import os
from pathlib import Path
from typing import Literal

Kind = Literal["file", "folder", "link"]


def entries_on_disk(folder: Path) -> dict[str, Kind]:
    """Raises for a submodule that is not checked out, which would look like an empty folder."""
    with os.scandir(folder) as found:
        entries = {entry.name: _kind(entry) for entry in found if not _is_special(entry)}
    if not entries:
        from .git import is_submodule

        if is_submodule(folder):
            raise OSError(errno.ENODATA, "the submodule is not checked out", str(folder))
    return entries


def _is_special(entry: os.DirEntry[str]) -> bool:
    """Whether it is a pipe, a socket or a device, which no commit can have."""
    return not (entry.is_symlink() or entry.is_dir() or entry.is_file())


def _kind(entry: os.DirEntry[str]) -> Kind:
    if entry.is_symlink():
        return "link"
    return "folder" if entry.is_dir() else "file"
