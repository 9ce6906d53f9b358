"""Replaces several files, each whole, once the new content of all of them is on the disk."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..artifacts.private import private_folder
from ..artifacts.single_file import stage, staged_name
from ..formats.text import read_if_present, shown
from ..model.findings import CannotRun
from ..model.words import quote
from .changes import FileChange

# New content waits beside its file, on the same disk. It can hold a key, and a run can be killed,
# so it waits in a private folder that git ignores.
_STAGING = ".amac-new"


@contextmanager
def staged(changes: Sequence[FileChange]) -> Iterator[None]:
    """Writes out the new content, so that running out of room changes nothing."""
    try:
        for change in changes:
            if change.new is not None:
                change.path.parent.mkdir(parents=True, exist_ok=True)
                private_folder(change.path.parent / _STAGING)
                stage(change.path, change.new, change.mode, _staged_file(change.path))
        yield
    finally:
        clear_staged(change.path for change in changes)


def install(changes: Sequence[FileChange]) -> None:
    """Puts what is staged in place, unless someone has saved one of the files meanwhile."""
    for change in changes:
        if read_if_present(change.path) != change.old:
            message = f"{quote(shown(change.path))} changed while amac was at work"
            raise CannotRun(message, "run the command again")
    for change in changes:
        if change.new is None:
            change.path.unlink(missing_ok=True)
        else:
            os.replace(_staged_file(change.path), change.path)


def clear_staged(paths: Iterable[Path]) -> None:
    for path in paths:
        shutil.rmtree(path.parent / _STAGING, ignore_errors=True)
        # Where earlier releases staged it.
        with suppress(OSError):
            staged_name(path).unlink()


def remove_empty(folders: Iterable[Path]) -> None:
    """Removes those of the folders that are empty, the inner ones first."""
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _staged_file(path: Path) -> Path:
    return path.parent / _STAGING / staged_name(path).name
