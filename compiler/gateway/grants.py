"""What is granted just now: the narrower of the artifact at the start and the one on disk."""

import math
import os
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..model.findings import AmacError
from ..model.limits import NO_TERMS, Terms
from ..model.server import Server
from .artifact import ServedArtifact, read_artifact

# A file is read again until it is this old, since two quick writes can leave the same times.
_SECONDS_TO_SETTLE = 2
# `compile` replaces the manifest a moment after the other files.
_SECONDS_FOR_A_COMPILE = 0.1
_SAME_SERVER_WITHOUT = ("timeout", "instructions_digest")


class Grant(NamedTuple):
    """One tool, under all that either artifact asks. `name` is the server's name for it."""

    server: str
    name: str
    pins: frozenset[str]
    marks: frozenset[str]
    timeout: float
    terms: tuple[Terms, ...] = ()

    @property
    def asks(self) -> bool:
        return any(each.asks for each in self.terms)

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(words for each in self.terms for words in each.words))


class Granted(NamedTuple):
    """`unusable` has the reason for each other tool that either artifact names.

    `digest` is that of the artifact on disk, and None while that is broken.
    """

    tools: Mapping[str, Grant]
    unusable: Mapping[str, str]
    instruction_pins: Mapping[str, frozenset[str]]
    digest: str | None


class Grants:
    def __init__(self, artifact: ServedArtifact) -> None:
        self.at_start = artifact
        self.first = self.latest = _narrower(artifact, artifact)
        self._paths = _paths(artifact)
        self._settled_stamps: list[Any] | None = None

    def now(self) -> Granted:
        stamps = [_stamp(path) for path in self._paths]
        if stamps == self._settled_stamps:
            return self.latest
        changed_at = max(stamp[0] for stamp in stamps) / 1e9
        is_settled = time.time() - changed_at > _SECONDS_TO_SETTLE

        on_disk = self._read()
        if on_disk is None and self.latest.digest:
            time.sleep(_SECONDS_FOR_A_COMPILE)
            on_disk = self._read()

        self._settled_stamps = None
        if on_disk is None:
            self.latest = Granted(tools={}, unusable={}, instruction_pins={}, digest=None)
            return self.latest
        if on_disk.digest != self.latest.digest:
            self.latest = _narrower(self.at_start, on_disk)
            self._paths = _paths(on_disk)
        if is_settled:
            self._settled_stamps = stamps
        return self.latest

    def _read(self) -> ServedArtifact | None:
        try:
            on_disk = read_artifact(self.at_start.folder)
        except (AmacError, OSError):
            return None
        if on_disk.agent != self.at_start.agent:
            return None
        return on_disk


def _paths(artifact: ServedArtifact) -> list[str]:
    return [str(artifact.folder / name) for name in artifact.files]


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return (0,)
    return status.st_ctime_ns, status.st_mtime_ns, status.st_ino, status.st_size


def _narrower(at_start: ServedArtifact, on_disk: ServedArtifact) -> Granted:
    old, new = at_start.plan, on_disk.plan
    tools, unusable, instruction_pins = {}, {}, {}
    for name, was in old.tools.destinations.items():
        now = new.tools.destinations.get(name)
        if now is None:
            unusable[name] = "no longer granted"
            continue
        servers = old.servers[was.server], new.servers[now.server]
        # The running server may reach more than the new one would: a wider folder, another key.
        if was.name != now.name or _identity(servers[0]) != _identity(servers[1]):
            unusable[name] = "granted only after a restart, since its server has changed"
            continue
        tools[name] = Grant(
            server=was.server,
            name=was.name,
            pins=frozenset(filter(None, [was.digest, now.digest])),
            marks=frozenset(was.marks | now.marks),
            timeout=min(server.get("timeout", math.inf) for server in servers),
            terms=tuple(each for each in dict.fromkeys([was.terms, now.terms]) if each != NO_TERMS),
        )
        pins = [server.get("instructions_digest") for server in servers]
        instruction_pins[was.server] = frozenset(filter(None, pins))
    for name in new.tools.destinations.keys() - old.tools.destinations.keys():
        unusable[name] = "granted only after a restart"
    return Granted(
        tools=tools, unusable=unusable, instruction_pins=instruction_pins, digest=on_disk.digest
    )


def _identity(server: Server) -> Server:
    return {key: value for key, value in server.items() if key not in _SAME_SERVER_WITHOUT}
