"""Keeps two amac processes from writing to one place at once."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..formats.text import shown
from ..model.findings import CannotRun
from ..model.words import quote

_PATIENCE_SECONDS = 120


@contextmanager
def exclusive(path: Path, folder_mode: int = 0o777) -> Iterator[None]:
    """Waits until no other amac holds the path, and holds it through a lock file beside it.

    That file is removed afterwards, with any folder that was made for it and is still empty.
    """
    path = Path(os.path.realpath(path))
    new_folders = [folder for folder in path.parents if not folder.exists()]
    try:
        with _locked(path, folder_mode):
            yield
    finally:
        for folder in new_folders:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def _locked(path: Path, folder_mode: int) -> Iterator[None]:
    import fasteners

    file = path.with_name(f".{path.name}.amac-lock")
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        path.parent.mkdir(mode=folder_mode, parents=True, exist_ok=True)
        if not os.access(path.parent, os.W_OK):
            # Nothing can be replaced here, so there is nothing to take turns at.
            yield
            return
        lock = fasteners.InterProcessLock(file)
        if not lock.acquire(timeout=max(0, deadline - time.monotonic())):
            message = f"another amac is writing to {quote(shown(path))}"
            raise CannotRun(message, "try again when it has finished")
        try:
            # The last holder may have removed the file that was just locked. If so, try again.
            if _is_in_place(lock.lockfile.fileno(), file):
                try:
                    yield
                finally:
                    with suppress(OSError):
                        file.unlink()
                return
        finally:
            lock.release()


def _is_in_place(descriptor: int, file: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), file.stat())
    except FileNotFoundError:
        return False
