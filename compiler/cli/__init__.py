"""The command line. It parses, calls one operation, and prints."""

import gc
import io
import os
import sys
from contextlib import suppress


def run() -> None:
    """The process's entry point.

    Most commands live for a fifth of a second. Collecting garbage during the imports, and taking the interpreter
    apart afterwards, would add a third to that. Commands that run for long switch the collector back on.
    """
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    from .main import main

    try:
        main(prog_name="amac")
    except SystemExit as stop:
        if gc.isenabled() or not isinstance(stop.code, int):
            raise
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(stop.code)
