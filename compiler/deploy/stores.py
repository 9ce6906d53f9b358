"""agentmemory's store files. The server reads one at start and rewrites it whole, whatever was in it."""

import json
import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..artifacts.private import STORE_VARIABLE
from ..formats.text import shown
from ..model import ids
from ..model.findings import Finding, Location
from ..model.words import listing
from .broken_store import is_broken

MOST_ENTRIES = 2000


def default_store() -> Path:
    return Path(os.path.expanduser("~/.agentmemory/standalone.json"))


def store_of(name: str, entry: Any, cwd: Path) -> Path | None:
    """The file that a server entry would use, if it is agentmemory's. A `~` in the variable is not expanded."""
    if not isinstance(entry, dict) or entry.get("enabled") is False:
        return None
    own = entry["env"].get(STORE_VARIABLE) if isinstance(entry.get("env"), dict) else None
    if isinstance(own, str) and own.isprintable():
        return cwd / own
    started = repr([name, entry.get("command"), entry.get("args")])
    is_memory = "command" in entry and "agentmemory" in started
    return default_store() if is_memory else None


def store_findings(stores: Iterable[tuple[str, Path]]) -> Iterator[Finding]:
    users = defaultdict(list)
    for agent, path in stores:
        users[Path(os.path.realpath(path))].append(agent)
    for path, agents in users.items():
        for message, help in _faults(path, agents):
            message = f"the memory store of {listing(set(agents))} {message}"
            yield Finding(
                rule=ids.STORE,
                message=message,
                at=Location(shown(path)),
                help=help,
                severity="warning",
                agent=agents[0],
            )


def _faults(path: Path, agents: list[str]) -> Iterator[tuple[str, str]]:
    if len(agents) > 1:
        yield (
            "is shared, and each process erases the others' entries",
            f"give each its own `{STORE_VARIABLE}`",
        )
    elif path == Path(os.path.realpath(default_store())):
        yield (
            "is the default one, shared with any other agentmemory of this user",
            f"set `{STORE_VARIABLE}`",
        )
    if not path.is_file():
        return
    if path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
        yield "is readable by others", "run `chmod 600` on it"
    content = path.read_bytes()
    if is_broken(content):
        yield (
            "is broken, and the next save would overwrite it",
            "stop the agent, then repair or restore the file",
        )
        return
    entries = len(
        json.loads(content.decode(errors="replace").strip() or "{}").get("mem:memories", {})
    )
    if entries > MOST_ENTRIES:
        yield (
            f"has {entries:,} entries, past the {MOST_ENTRIES:,} that it suits",
            "stop the agent, and prune it",
        )
