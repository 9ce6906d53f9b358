"""An agent's private store, which one gateway at a time may hand to a server."""

import os
from contextlib import suppress
from pathlib import Path

import fasteners

from ..artifacts.private import STORE_VARIABLE, prepare_store
from ..client.failures import ServerDown
from ..deploy.broken_store import back_up_if_broken
from ..formats.text import shown
from ..model import ids
from ..model.findings import BadInput, CannotRun, Finding
from ..model.server import STORES, Server, rewritten
from ..model.words import quote
from .notices import tell_user

# Long enough for the gateway that a restarting host has just closed to finish.
PATIENCE_SECONDS = 2.5


class LockedStore:
    """Locks the store of a server's entry until the process ends.

    `server` is that entry with the store's absolute path in it.
    """

    def __init__(self, root: Path, entry: Server) -> None:
        name = entry["store"]
        if not name.startswith(STORES + "/") or ".." in name.split("/"):
            message = f"a store must lie in `{STORES}`"
            raise BadInput(
                Finding(rule=ids.EDITED, message=message, help="run `amac compile --force`")
            )
        self._root, self._entry, self._path = root, entry, root / name
        self._in_use = f"another gateway is using the store {quote(shown(self._path))}"
        settings = {key: value for key, value in entry.items() if key != "store"}
        self.server = rewritten(settings, lambda text: text.replace(name, str(self._path)))
        if not self._take_lock(PATIENCE_SECONDS):
            help = "close the other session: two processes on one store erase each other's entries"
            raise CannotRun(self._in_use, help)

    def _take_lock(self, seconds: float) -> bool:
        prepare_store(self._root, self._entry["store"], self._entry)
        lock = fasteners.InterProcessLock(f"{self._path}.lock")
        if not lock.acquire(timeout=seconds):
            return False
        self._lock = lock
        return True

    def keep_locked(self) -> None:
        """Locks it again if the lock file was deleted, as `git clean` does. Raises ServerDown."""
        with suppress(FileNotFoundError):
            if os.path.samestat(os.stat(self._lock.path), os.fstat(self._lock.lockfile.fileno())):
                return
        if not self._take_lock(seconds=0):
            raise ServerDown(self._in_use)

    def back_up(self) -> None:
        """Copies a broken memory store before its server starts. Raises ServerDown."""
        if self._entry.get("env", {}).get(STORE_VARIABLE) != self._entry["store"]:
            return
        try:
            copy = back_up_if_broken(self._path)
        except OSError as error:
            raise ServerDown(f"its store cannot be checked or copied: {error.strerror}") from None
        if copy:
            tell_user(f"the memory store is broken; a copy is kept as {quote(shown(copy))}")
