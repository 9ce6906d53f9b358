"""The command line. It parses, calls one operation, and prints."""

import atexit
import gc
import io
import sys


def run() -> None:
    """The process's entry point."""
    # A command builds many values and drops few. Looking through them for garbage at the usual
    # rate, and once more on the way out, takes over a quarter of its time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    match sys.argv[1:]:
        # A hook's line is answered without click, which takes longer to import than the guard to run.
        case ["guard", artifact, "--host", host] if not artifact.startswith("-"):
            from ..guard.process import guard
            from ..hosts import GUARDED

            if host in GUARDED:
                sys.exit(guard(artifact, host))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    from .main import main

    main(prog_name="amac")
