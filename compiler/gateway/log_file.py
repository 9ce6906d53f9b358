"""A log file of bounded size, which several gateways may write at once."""

import os
import stat
import sys
from contextlib import suppress
from io import FileIO
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

MOST_BYTES = 8 << 20
OLDER_FILES = 3


class Place(NamedTuple):
    """Where a line was written. The open file outlasts a change of its name."""

    file: FileIO
    offset: int
    line: bytes


class LogFile:
    """A pipe or a terminal can be neither rewritten nor moved aside."""

    def __init__(self, path: Path) -> None:
        self._path = str(path)
        self._has_complained = False
        self._open()

    def _open(self) -> None:
        self._appending = FileIO(self._path, "a", opener=_for_owner_only)
        self._status = os.fstat(self._appending.fileno())
        # `/dev/stderr` can lead to a plain file, which is not ours to move.
        is_plain = stat.S_ISREG(self._status.st_mode) and not self._path.startswith("/dev/")
        self._rewriting = None
        if is_plain:
            # A file that may only be appended to is written as a pipe is.
            with suppress(PermissionError):
                self._rewriting = FileIO(self._path, "r+")

    @property
    def can_be_rewritten(self) -> bool:
        return self._rewriting is not None

    def append(self, line: bytes) -> Place | None:
        try:
            if self._rewriting:
                self._make_room()
            self._appending.write(line)
            if self._rewriting:
                return Place(self._rewriting, self._appending.tell() - len(line), line)
        except OSError as error:
            self._complain(error)
        return None

    def rewrite(self, place: Place, line: bytes) -> None:
        """If the line is no longer there, as when the log was emptied, it is written anew."""
        try:
            place.file.seek(place.offset)
            if len(line) == len(place.line) and place.file.read(len(line)) == place.line:
                place.file.seek(place.offset)
                place.file.write(line)
            else:
                self.append(line)
        except OSError as error:
            self._complain(error)

    def _make_room(self) -> None:
        try:
            status = os.stat(self._path)
        except FileNotFoundError:
            self._open()
            return
        if status.st_size >= MOST_BYTES:
            self._move_aside()
            self._open()
        elif not os.path.samestat(status, self._status):
            self._open()

    def _move_aside(self) -> None:
        path = os.path.realpath(self._path)
        names = [path, *(f"{path}.{number}" for number in range(1, OLDER_FILES + 1))]
        for newer, older in reversed(list(pairwise(names))):
            with suppress(FileNotFoundError):
                os.replace(newer, older)

    def _complain(self, error: OSError) -> None:
        if not self._has_complained:
            self._has_complained = True
            with suppress(OSError):
                print(f"amac: cannot write the log: {error.strerror}", file=sys.stderr)


def _for_owner_only(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
