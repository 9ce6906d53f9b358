"""What surrounds a body's own files: Pi's settings, and the team file on disk."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...formats.document import Document
from ...formats.json_file import parse_json
from ...formats.text import decode, read_if_present, shown
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.words import quote
from .facts import ADAPTER, NATIVE_MCP

_SEPARATOR = re.compile(r"[/:\\]@?")
_ENDING_OR_VERSION = re.compile(r"(\.[cm]?[jt]s|\.git|\.tgz|[@#].*)$")


def team_file_findings(path: Path, base: Path) -> Iterator[Finding]:
    status, at = path.stat(), Location(shown(path))
    if status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        message = "the adapter refuses a team file that others can write, "
        message += f"and this has mode {status.st_mode & 0o777:o}"
        yield Finding(rule=ids.TEAM_FILE, message=message, at=at, help="run `chmod go-w` on it")
    # The team runs as whoever owns its base, or else as whoever is auditing it.
    if hasattr(os, "getuid") and status.st_uid not in (os.getuid(), base.stat().st_uid):
        message = "the adapter refuses a team file of another user, "
        message += f"and this one's owner is uid {status.st_uid}"
        yield Finding(
            rule=ids.TEAM_FILE,
            message=message,
            at=at,
            help="`chown` it to the user who runs the team",
        )


def unreadable_servers(agent: str, folders: Iterable[Path]) -> Iterator[Finding]:
    for folder in folders:
        try:
            _read_json(folder / NATIVE_MCP)
        except BadInput as error:
            yield _unreadable(agent, "list of servers", error)


def rival_findings(agent: str, folders: Iterable[Path]) -> Iterator[Finding]:
    """A second bridge or activator, in the settings or the `extensions` of a folder that Pi loads."""
    for folder in folders:
        try:
            loaded = list(_loaded(folder))
        except BadInput as error:
            yield _unreadable(agent, "settings", error)
            continue
        for source, at in loaded:
            parts = [_ENDING_OR_VERSION.sub("", part) for part in _SEPARATOR.split(source)]
            rivals = [part for part in parts if part in ADAPTER.rivals]
            if rivals and ADAPTER.package not in parts:
                kind = ADAPTER.rivals[rivals[0]]
                message = f"{quote(agent)} loads a second {kind}, `{rivals[0]}`, beside the adapter"
                help = "remove it; the adapter replaces it"
                yield Finding(
                    rule=ids.SECOND_EXTENSION, message=message, at=at, help=help, agent=agent
                )


def _read_json(path: Path) -> Document:
    file = shown(path)
    return parse_json(decode(read_if_present(path) or b"{}", file), file)


def _unreadable(agent: str, what: str, error: BadInput) -> Finding:
    cause = error.findings[0].without_source()
    message = f"Pi's {what} cannot be read, so what it loads is not certain: {cause.message}"
    return Finding(rule=ids.SETTINGS, message=message, at=cause.at, help=cause.help, agent=agent)


def _loaded(folder: Path) -> Iterator[tuple[str, Location]]:
    document = _read_json(folder / "settings.json")
    settings = document.data if isinstance(document.data, dict) else {}
    excluded = set()
    for key in ("packages", "extensions"):
        if not isinstance(settings.get(key), list):
            continue
        for index, entry in enumerate(settings[key]):
            source = _source(entry)
            if source.startswith(("-", "!")):
                excluded.add(os.path.basename(source[1:]))
            elif source:
                yield source, document.at(key, index)._replace(source=None)
    for path in sorted((folder / "extensions").glob("*")):
        if path.name not in excluded:
            yield path.name, Location(shown(path))


def _source(entry: Any) -> str:
    """What an entry loads: nothing, if it is a package with its extensions switched off."""
    if isinstance(entry, dict) and entry.get("extensions") != []:
        entry = entry.get("source")
    return entry if isinstance(entry, str) else ""
