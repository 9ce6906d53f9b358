"""The record of an agent: the artifact that a person applied, and every one seen since.

It is in the user's state folder, where no checkout changes it. Each artifact is a copy in a folder
of its own, so that several processes can add to the record with no lock.
"""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress


def state_folders() -> list[str]:
    """The user's state folder for amac, and then the usual one if a variable has moved it.

    Some hosts start the gateway without that variable, so `apply` writes to both.
    """
    if sys.platform != "linux":
        from platformdirs import user_state_dir

        return [user_state_dir("amac", appauthor=False)]
    # What platformdirs says on Linux. Importing it would take the guard past its time.
    moved, usual = os.environ.get("XDG_STATE_HOME", ""), os.path.expanduser("~/.local/state")
    folders = [moved, usual] if os.path.isabs(moved) else [usual]
    return list(dict.fromkeys(os.path.normpath(os.path.join(each, "amac")) for each in folders))


class Record:
    """`artifact` is the agent's folder among the artifacts. Methods that write raise OSError."""

    def __init__(self, artifact: str | os.PathLike[str], state: str | None = None) -> None:
        way = os.path.splitdrive(_in_main_worktree(os.path.abspath(artifact)))[1].lstrip(os.sep)
        self._state = state or state_folders()[0]
        self.artifacts = os.path.join(self._state, "records", way, "artifacts")
        self._definitions = os.path.join(self._state, "records", way, "definitions")

    def copies(self) -> list[str]:
        """The folder of each recorded artifact."""
        try:
            names = sorted(os.listdir(self.artifacts))
        except OSError:
            return []
        return [os.path.join(self.artifacts, name) for name in names if not name.startswith(".")]

    def add(self, digest: str, files: Mapping[str, bytes]) -> None:
        """A copy appears whole, or not at all."""
        copy = os.path.join(self.artifacts, digest)
        if os.path.isdir(copy):
            return
        staged = os.path.join(self.artifacts, f".{os.urandom(8).hex()}")
        try:
            self._make_folder(staged)
            for name, data in files.items():
                _write(os.path.join(staged, name), data)
            os.rename(staged, copy)
        except OSError:
            _remove(staged)
            # Another process may have been first.
            if not os.path.isdir(copy):
                raise

    def start_anew(self, digest: str, files: Mapping[str, bytes]) -> None:
        """Leaves only this artifact, and forgets the definitions that were seen."""
        self.add(digest, files)
        for copy in self.copies():
            if os.path.basename(copy) != digest:
                discarded = os.path.join(self.artifacts, f".{os.urandom(8).hex()}")
                os.rename(copy, discarded)
                _remove(discarded)
        for name, data in files.items():
            # This mends a copy that was damaged.
            _write(os.path.join(self.artifacts, digest, name), data)
        _remove(self._definitions)

    def first_definition(self, tool: str, digest: str) -> str:
        """The digest of the first definition seen of a tool, which may be this one. Never raises."""
        from hashlib import sha256

        file = os.path.join(self._definitions, sha256(tool.encode()).hexdigest())
        with suppress(OSError, ValueError), open(file, encoding="ascii") as stream:
            return stream.read()
        with suppress(OSError):
            self._make_folder(self._definitions)
            _write(file, digest.encode())
        return digest

    def _make_folder(self, folder: str) -> None:
        os.makedirs(self._state, mode=0o700, exist_ok=True)
        os.makedirs(os.path.join(self._state, "records"), mode=0o700, exist_ok=True)
        os.makedirs(folder, exist_ok=True)


def _in_main_worktree(artifact: str) -> str:
    """The same place in the repository's main worktree, so that all its worktrees have one record."""
    artifacts, agent = os.path.split(artifact)
    project, name = os.path.split(artifacts)
    top = project = os.path.realpath(project)
    while not os.path.exists(os.path.join(top, ".git")) and top != os.path.dirname(top):
        top = os.path.dirname(top)
    with suppress(OSError):
        own = os.path.join(top, _text(os.path.join(top, ".git")).removeprefix("gitdir: "))
        common = os.path.realpath(os.path.join(own, _text(os.path.join(own, "commondir"))))
        main = os.path.dirname(common) if os.path.basename(common) == ".git" else common
        project = os.path.join(main, os.path.relpath(project, top))
    return os.path.normpath(os.path.join(project, name, agent))


def _text(file: str) -> str:
    with open(file, "rb") as stream:
        return os.fsdecode(stream.read()).strip()


def _write(file: str, data: bytes) -> None:
    staged = f"{file}.{os.urandom(8).hex()}"
    with open(staged, "wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    os.replace(staged, file)


def _remove(folder: str) -> None:
    from shutil import rmtree

    rmtree(folder, ignore_errors=True)
