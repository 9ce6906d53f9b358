"""Runs a command with an empty folder in the place of each protected path that is missing.

    python placeholders.py LIST PATH... -- COMMAND...

A sandbox can protect only a path that exists. `srt` makes its own stand-in and removes it when its
command ends. That opens the path to a command that is still running, and fails one that is starting.
These folders stay until the last command ends: each holds a shared lock on LIST, which names them.

It runs as a script, outside the sandbox, so it imports nothing of amac's.
"""

import fcntl
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TextIO


def make(path: Path, made: TextIO) -> None:
    for folder in [*reversed(path.parents), path]:
        if os.path.lexists(folder):
            continue
        # Another command may be first. Or a file stands above it, which the sandbox then pins.
        with suppress(FileExistsError, NotADirectoryError):
            folder.mkdir()
            print(json.dumps(str(folder)), file=made, flush=True)


def remove_if_last(made: TextIO) -> None:
    try:
        fcntl.flock(made, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return
    made.seek(0)
    for folder in sorted(map(json.loads, made), reverse=True):
        # One that has been filled is the user's now.
        with suppress(OSError):
            os.rmdir(folder)
    made.truncate(0)


def main(arguments: list[str]) -> int:
    split = arguments.index("--")
    list_file, *paths = arguments[:split]
    with open(list_file, "a+", encoding="ascii") as made:
        fcntl.flock(made, fcntl.LOCK_SH)
        try:
            for path in paths:
                make(Path(path), made)
            return subprocess.call(arguments[split + 1 :])
        except OSError as error:
            print(f"amac cannot start the sandbox: {error}", file=sys.stderr)
            return 1
        finally:
            remove_if_last(made)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
