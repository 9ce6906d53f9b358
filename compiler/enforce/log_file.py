"""A log file of bounded size, to which several processes may append at once."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import logging

MOST_BYTES = 8 << 20
OLDER_FILES = 3


def _handler(path: str) -> "logging.Handler":
    """The library is imported here, since the guard seldom needs it and cannot wait for it."""
    from concurrent_log_handler import ConcurrentRotatingFileHandler

    class Handler(ConcurrentRotatingFileHandler):
        def handleError(self, record: "logging.LogRecord") -> None:
            """Raises the error that is being handled, which `logging` would only print."""
            raise

    return Handler(
        path, maxBytes=MOST_BYTES, backupCount=OLDER_FILES, encoding="utf-8", umask=0o077
    )


def append_once(path: str, line: str, make_folder: Callable[[], object]) -> None:
    """For a process that writes one line. Raises OSError."""
    if os.path.isfile(path) and os.path.getsize(path) < MOST_BYTES:
        with open(path, "ab", opener=_for_owner_only) as log:
            log.write(f"{line}\n".encode())
    else:
        LogFile(path, make_folder).append(line)


class LogFile:
    """Raises OSError at once if the file cannot be opened.

    `make_folder` is called whenever the file's folder is missing, as it is after `git clean`.
    """

    def __init__(
        self, path: str | os.PathLike[str], make_folder: Callable[[], object] = lambda: None
    ) -> None:
        self._path = os.path.realpath(path)
        self._handler = _handler(self._path)
        self._make_folder = make_folder
        self._may_end_mid_line = False
        make_folder()
        # Held open, since the reader of a named pipe stops when its last writer closes it.
        self._stream = open(path, "ab", buffering=0, opener=_for_owner_only)  # noqa: SIM115
        # `/dev/stderr` can lead to a plain file, which is not ours to move.
        self._rotates = (
            os.path.isfile(path)
            and not os.fspath(path).startswith("/dev/")
            and os.access(os.path.dirname(self._path), os.W_OK)
        )
        if self._rotates:
            self._stream.close()

    def append(self, line: str) -> None:
        """Raises OSError if the line may not have been written whole."""
        if self._may_end_mid_line:
            line = "\n" + line
        self._may_end_mid_line = True
        if self._rotates:
            self._append_rotating(line)
        elif self._stream.write(data := f"{line}\n".encode()) != len(data):
            raise OSError(0, "the line was cut short")
        self._may_end_mid_line = False

    def _append_rotating(self, line: str) -> None:
        import logging

        try:
            if not os.path.isdir(os.path.dirname(self._path)):
                self._handler.close()
                self._make_folder()
            self._handler.emit(logging.makeLogRecord({"msg": line}))
        except OSError:
            # Left open, it would write the line that failed along with the next one.
            with suppress(OSError):
                self._handler.close()
            self._handler = _handler(self._path)
            raise


def _for_owner_only(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
