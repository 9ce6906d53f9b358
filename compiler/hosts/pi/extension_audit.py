"""Whether Pi loads amac's extension in a body, and whether the sandbox can start there."""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from ...deploy.layout import Body
from ...formats.text import read_if_present, shown
from ...model import ids
from ...model.findings import Finding, Location
from ...model.surface import Files
from ...model.words import listing
from .acts import SHELLS
from .extension_file import EXTENSION_RULES
from .facts import ALLOWLIST, AMACS_FOLDER, EXTENSION, SETTINGS
from .places import pi_command
from .read_back import listed
from .read_extension import read_rules
from .sandbox import INSTALL, find_srt


def why_not_loaded(folder: Path) -> tuple[str, Path] | None:
    """What keeps the extension from running as amac wrote it, and the file in which that is."""
    path, settings = folder / EXTENSION, folder / ".pi" / SETTINGS
    code = read_if_present(path)
    if code != Path(__file__).with_name("extension.js").read_bytes():
        return "is missing" if code is None else "is not the one that this release writes", path
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        entries = json.loads(read_if_present(settings) or b"")["extensions"]
        if any(_switches_off(str(entry), path) for entry in entries):
            return "is switched off under `extensions`", settings
    return None


def _switches_off(entry: str, extension: Path) -> bool:
    """A pattern with braces, brackets or a second `!` is taken to match."""
    sign, pattern = entry[:1], entry[1:].rpartition("/")[2]
    is_unclear = any(each in entry[1:] for each in "{(![\\")
    return sign in ("-", "!") and (is_unclear or fnmatchcase(extension.name, pattern))


def extension_findings(body: Body, files: Files) -> Iterator[Finding]:
    """`files` are the body's own."""
    fault = why_not_loaded(body.folder)
    if fault and (body.folder / AMACS_FOLDER / EXTENSION_RULES).exists():
        cause, path = fault
        yield Finding(
            rule=ids.LIMIT_BYPASS,
            message=f"runs with no guard: amac's extension {cause}",
            at=Location(shown(path)),
            help="remove that entry" if path.name == SETTINGS else "run `amac apply --force`",
        ).about(body.agent.name)
    yield from missing_sandbox(body, files)


def missing_sandbox(body: Body, files: Files) -> Iterator[Finding]:
    """A warning, since without the sandbox no command runs at all."""
    has_shell = not set(SHELLS).isdisjoint(listed(files, ALLOWLIST) or ())
    bindings = read_rules(files, findings=[]).bindings(for_helper=True)
    if not (has_shell and any(each.sandbox for each in bindings)):
        return
    missing = [] if find_srt(pi_command(body.layout)) else ["srt"]
    if sys.platform == "linux":
        missing += [program for program in ("bwrap", "socat", "rg") if not shutil.which(program)]
    if missing:
        yield Finding(
            rule=ids.UNREACHABLE,
            message=f"has every command refused: its sandbox needs {listing(missing)}",
            at=body.agent.at,
            help=f"run {INSTALL}",
            severity="warning",
        ).about(body.agent.name)
