"""Runs a program in a terminal, and types at it as a person would.

Usage: terminal.py STEPS COMMAND... STEPS is a JSON list of pairs: a text to wait for, and the keys
to type then. The program is stopped after the last step. What it showed is printed without blanks.
"""

import json
import os
import pty
import re
import select
import sys
import termios
import time

PATIENCE_SECONDS = 120
ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\].*?(?:\x07|\x1b\\)|\s")
WHERE_IS_THE_CURSOR = b"\x1b[6n"


def show_until(terminal, wanted):
    """Returns when the text has been shown, and the program has had a second to take keys."""
    shown, end = b"", time.monotonic() + PATIENCE_SECONDS
    text, has_come = "", False
    while time.monotonic() < end:
        if select.select([terminal], [], [], 0.1)[0]:
            more = os.read(terminal, 1 << 16)
            if WHERE_IS_THE_CURSOR in more:
                os.write(terminal, b"\x1b[1;1R")
            shown += more
            text = ESCAPES.sub("", shown.decode(errors="replace"))
        if not has_come and wanted.replace(" ", "") in text:
            has_come, end = True, time.monotonic() + 1
    print(text)
    if not has_come:
        sys.exit(f"the program never showed {wanted!r}")


if __name__ == "__main__":
    child, terminal = pty.fork()
    if child == 0:
        termios.tcsetwinsize(0, (50, 160))
        os.execvpe(sys.argv[2], sys.argv[2:], {**os.environ, "TERM": "xterm-256color"})
    for wanted, keys in json.loads(sys.argv[1]):
        show_until(terminal, wanted)
        os.write(terminal, keys.encode())
