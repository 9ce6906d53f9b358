"""What the launcher asks of an office's folder before it opens it."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from ...formats.text import read_if_present, shown
from ...model import ids
from ...model.findings import Finding, Location
from ..pi.facts import APPEND_SYSTEM, BODY_MARKER, LAUNCHER


def folder_findings(name: str, folder: Path) -> Iterator[Finding]:
    marker, prompt = folder / BODY_MARKER, folder / APPEND_SYSTEM
    if _text(marker) != f"{LAUNCHER.body_marker}\n":
        help = f"put `{LAUNCHER.body_marker}` and a newline in it"
        yield _refusal("it lacks the marker that the launcher looks for", marker, help)
    if not re.search(rf'<office_agent\s+name="{re.escape(name)}"', _text(prompt)):
        help = f'put `<office_agent name="{name}"/>` in it'
        yield _refusal("it lacks its own `office_agent` tag", prompt, help)
    for path in (folder, folder / ".pi", marker, prompt):
        if path.is_symlink():
            yield _refusal("this is a symbolic link", path, "put the real thing here")
    for path in (marker, prompt):
        if path.is_file():
            yield from _ownership(path, folder)


def _text(path: Path) -> str:
    """A file's text with CRLF as LF, as the launcher reads it."""
    return (read_if_present(path) or b"").decode(errors="replace").replace("\r\n", "\n")


def _ownership(path: Path, folder: Path) -> Iterator[Finding]:
    status = path.stat()
    if status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        yield _refusal("others can write to this file", path, "run `chmod go-w` on it")
    # The team runs as whoever owns its base, or else as whoever is auditing it.
    if hasattr(os, "getuid") and status.st_uid not in (os.getuid(), folder.parent.stat().st_uid):
        help = "`chown` it to the user who runs the team"
        yield _refusal("this file is another user's", path, help)


def _refusal(cause: str, path: Path, help: str) -> Finding:
    message = f"would not open: {cause}"
    return Finding(rule=ids.BODY, message=message, at=Location(shown(path)), help=help)
