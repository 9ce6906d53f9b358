"""Lets several agentmemory servers use one store, where no gateway keeps them apart.

agentmemory reads its file once and rewrites it whole, so a second server would erase what the
first has saved. Run as `python -m amac.deploy.shared_store COMMAND...`, this gives the server a
copy, and carries each change of that copy into the store before the server's answer goes out.
"""

import json
import os
import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..artifacts.private import STORE_VARIABLE
from ..artifacts.single_file import stage
from .broken_store import back_up_if_broken, is_broken
from .store_import import Entries, store_bytes

_OPTIONS = ["-P", "-m", "amac.deploy.shared_store"]


def sharing_its_store(entry: Mapping[str, Any]) -> Mapping[str, Any]:
    """A server's entry with its command behind this program, if it has an agentmemory store."""
    if "command" not in entry or STORE_VARIABLE not in entry.get("env", {}):
        return entry
    args = [*_OPTIONS, entry["command"], *entry.get("args", ())]
    return {**entry, "command": sys.executable, "args": args}


def unwrapped(entry: Mapping[str, Any]) -> Mapping[str, Any]:
    """The entry of the server itself."""
    args = entry.get("args")
    is_python = Path(str(entry.get("command"))).name.startswith("python")
    if not (is_python and isinstance(args, list) and args[:3] == _OPTIONS and args[3:]):
        return entry
    own = {**entry, "command": args[3], "args": args[4:]}
    return {key: value for key, value in own.items() if value != []}


class SessionCopy:
    """One server's copy of a store."""

    def __init__(self, store: Path, copy: Path) -> None:
        import fasteners

        self._store, self._copy = store, copy
        self._lock = fasteners.InterProcessLock(f"{store}.lock")
        with self._lock:
            self._seen = self._stored()
        self._seen_bytes = store_bytes(self._seen)
        _write(copy, self._seen_bytes)

    def _stored(self) -> Entries:
        if copy := back_up_if_broken(self._store):
            print(f"amac: the memory store is broken; a copy is kept as {copy}", file=sys.stderr)
            return {}
        return _entries(self._store.read_bytes()) if self._store.exists() else {}

    def save_changes(self) -> None:
        """Repeats in the store what the server has added, changed or deleted since the last call."""
        content = self._copy.read_bytes() if self._copy.exists() else b""
        if content == self._seen_bytes or not content.strip() or is_broken(content):
            return
        now = _entries(content)
        if now != self._seen:
            with self._lock:
                _write(self._store, store_bytes(_changed(self._stored(), self._seen, now)))
        self._seen, self._seen_bytes = now, content


def _changed(store: Entries, before: Entries, after: Entries) -> Entries:
    for scope in before.keys() | after.keys():
        old, new = before.get(scope, {}), after.get(scope, {})
        held = store.setdefault(scope, {})
        held.update({key: entry for key, entry in new.items() if old.get(key) != entry})
        for key in old.keys() - new.keys():
            held.pop(key, None)
    return store


def _entries(content: bytes) -> Entries:
    entries: Entries = json.loads(content.decode(errors="replace").strip() or "{}")
    return entries


def _write(path: Path, content: bytes) -> None:
    os.replace(stage(path, content, mode=0o600), path)


def serve(command: list[str]) -> int:
    """Runs the server on this process's input and output. Returns its exit status."""
    import subprocess
    import tempfile

    store = Path(os.environ[STORE_VARIABLE]).resolve()
    store.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="session-", dir=store.parent) as folder:
        copy = Path(folder, store.name)
        session = SessionCopy(store, copy)
        variables = {**os.environ, STORE_VARIABLE: str(copy)}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=variables) as server:
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                signal.signal(number, lambda *_: server.terminate())
            for line in server.stdout or ():
                session.save_changes()
                sys.stdout.buffer.write(line)
                sys.stdout.buffer.flush()
        session.save_changes()
    return server.returncode


if __name__ == "__main__":
    try:
        sys.exit(serve(sys.argv[1:]))
    except OSError as error:
        sys.exit(f"amac: the memory server cannot run: {error}")
