"""What surrounds a body's own files: Pi's settings, and the team file on disk."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..load.built_in import fixed
from ..load.json_file import parse_json
from ..load.text import decode, read_if_present, shown
from ..model.findings import BadInput, Finding, Location
from ..model.surface import ALLOWLIST, HERRAMIENTAS, Surface
from ..model.words import count, listing, quote
from .live import Live


def team_file_findings(path: Path, base: Path) -> Iterator[Finding]:
    status, at = path.stat(), Location(shown(path))
    if status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        message = f"the adapter refuses a team file that others can write, and this has mode {status.st_mode & 0o777:o}"
        yield Finding("team-file", message, at, "run `chmod go-w` on it")
    # The team runs as whoever owns its base, or else as whoever is auditing it.
    if hasattr(os, "getuid") and status.st_uid not in (os.getuid(), base.stat().st_uid):
        message = f"the adapter refuses a team file of another user, and this one's owner is uid {status.st_uid}"
        yield Finding("team-file", message, at, "`chown` it to the user who runs the team")


def rival_findings(agent: str, folders: Iterable[Path]) -> Iterator[Finding]:
    """A second bridge or activator, in the settings or the `extensions` of a folder that Pi loads."""
    adapter = fixed("adapter")
    for folder in folders:
        try:
            loaded = list(_loaded(folder))
        except BadInput as error:
            message = f"Pi's settings cannot be read, so they were not checked: {error}"
            yield Finding("settings", message, Location(shown(folder / "settings.json")), "correct them", "warning")
            continue
        for source, at in loaded:
            parts = [re.sub(r"(\.[cm]?[jt]s|\.git|\.tgz|[@#].*)$", "", part) for part in re.split(r"[/:\\]@?", source)]
            rival = next((part for part in parts if part in adapter["rivals"]), None)
            if rival and adapter["package"] not in parts:
                message = f"{quote(agent)} loads a second {adapter['rivals'][rival]}, `{rival}`, beside the adapter"
                yield Finding("second-extension", message, at, "remove it; the adapter replaces it", agent=agent)


def _loaded(folder: Path) -> Iterator[tuple[str, Location]]:
    file = shown(folder / "settings.json")
    document = parse_json(decode(read_if_present(folder / "settings.json") or b"{}", file), file)
    settings = document.data if isinstance(document.data, dict) else {}
    excluded = set()
    for key in ("packages", "extensions"):
        for index, entry in enumerate(settings[key] if isinstance(settings.get(key), list) else ()):
            source = entry.get("source") if isinstance(entry, dict) and entry.get("extensions") != [] else entry
            if isinstance(source, str) and source.startswith(("-", "!")):
                excluded.add(os.path.basename(source[1:]))
            elif isinstance(source, str):
                yield source, document.at(key, index)._replace(source=None)
    for path in sorted((folder / "extensions").glob("*")):
        if path.name not in excluded:
            yield path.name, Location(shown(path))


def mismatch_findings(agent: str, live: Live, surface: Surface) -> Iterator[Finding]:
    """Names in the body's herramientas.json that its allowlist filters out."""
    catalog = live.herramientas()
    if catalog and ALLOWLIST in live.files and (outside := catalog.names - surface.admitted):
        message = (
            f"{quote(agent)} lists {count(len(outside), 'tool')} in `{HERRAMIENTAS}` that its allowlist leaves out, "
            f"so it does not have them: {listing(outside, 20)}"
        )
        at = live.place(HERRAMIENTAS, None)
        yield Finding("allowlist-mismatch", message, at, "grant them or drop them", "warning", agent)
