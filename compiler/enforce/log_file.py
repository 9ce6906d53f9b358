"""A log file of bounded size, to which several processes may append at once."""

import os
from collections.abc import Callable
from contextlib import suppress
from io import FileIO

MOST_BYTES = 8 << 20
OLDER_FILES = 3


class LogFile:
    """Raises OSError at once if the file cannot be opened.

    `make_folder` is called whenever the file is missing, as it is after `git clean`.
    """

    def __init__(
        self, path: str | os.PathLike[str], make_folder: Callable[[], object] = lambda: None
    ) -> None:
        self._path = os.fspath(path)
        self._make_folder = make_folder
        self._may_end_mid_line = False
        stream = self._open()
        # `/dev/stderr` can lead to a plain file, which is not ours to move.
        is_plain = os.path.isfile(path) and not self._path.startswith("/dev/")
        self._rotates = is_plain and os.access(os.path.dirname(os.path.realpath(path)), os.W_OK)
        # Any other is held open, since the reader of a named pipe stops when its last writer closes it.
        self._held = None if self._rotates else stream
        if self._rotates:
            stream.close()

    def append(self, line: str) -> None:
        """Raises OSError if the line may not have been written whole."""
        if self._may_end_mid_line:
            line = "\n" + line
        self._may_end_mid_line = True
        if self._held:
            _write(self._held, line)
        else:
            with self._open() as stream:
                if stream.tell() < MOST_BYTES:
                    _write(stream, line)
                else:
                    _start_next_file(os.path.realpath(self._path), line)
        self._may_end_mid_line = False

    def _open(self) -> FileIO:
        if not os.path.exists(self._path):
            self._make_folder()
        return FileIO(self._path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600))


def _write(stream: FileIO, line: str) -> None:
    """One write, so that the lines of several processes do not mix."""
    if stream.write(data := f"{line}\n".encode()) != len(data):
        raise OSError(0, "the line was cut short")


def _start_next_file(path: str, line: str) -> None:
    """The library takes a lock, so that only one process moves the full file aside."""
    import logging

    from concurrent_log_handler import ConcurrentRotatingFileHandler

    class Handler(ConcurrentRotatingFileHandler):
        def handleError(self, record: logging.LogRecord) -> None:
            """Raises the error that is being handled, which `logging` would only print."""
            raise

    handler = Handler(
        path, maxBytes=MOST_BYTES, backupCount=OLDER_FILES, encoding="utf-8", umask=0o077
    )
    try:
        handler.emit(logging.makeLogRecord({"msg": line}))
    finally:
        with suppress(OSError):
            handler.close()
