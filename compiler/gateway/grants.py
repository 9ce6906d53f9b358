"""What is granted just now: what the record, the artifact at the start and the one on disk all grant."""

import math
import os
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..enforce.guard_file import GuardFile
from ..enforce.marks import MarkedTool
from ..enforce.record import Record
from ..model.catalog import EFFECTS
from ..model.findings import AmacError
from ..model.limits import NO_TERMS, Terms
from ..model.server import Server
from ..model.words import listing
from .artifact import ServedArtifact, read_artifact, recorded_with
from .notices import tell_user

# A file is read again until it is this old, since two quick writes can leave the same times.
_SECONDS_TO_SETTLE = 2
# `compile` replaces the manifest a moment after the other files.
_SECONDS_FOR_A_COMPILE = 0.1
_SAME_SERVER_WITHOUT = ("timeout", "instructions_digest")
_AFTER_APPLY = "granted only after the user runs `amac apply`"
_AFTER_RESTART = "granted only after a restart"


class Grant(NamedTuple):
    """One tool, under all that any of the artifacts asks. `name` is the server's name for it.

    `why_it_asks` is set for one call that needs a person, though the tool itself does not.
    """

    server: str
    name: str
    pins: frozenset[str]
    marks: frozenset[str]
    timeout: float
    terms: tuple[Terms, ...]
    marked: MarkedTool
    guards: tuple[GuardFile, ...]
    why_it_asks: str = ""

    @property
    def asks(self) -> bool:
        return bool(self.why_it_asks) or any(each.asks for each in self.terms)

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(words for each in self.terms for words in each.words))


class Granted(NamedTuple):
    """`unusable` has the reason for each other tool that the artifact names, or named at the start.

    `digest` is that of the artifact on disk, and None while that is broken. `unapplied` is that
    artifact, if the record has others that may hold it back.
    """

    tools: Mapping[str, Grant]
    unusable: Mapping[str, str]
    instruction_pins: Mapping[str, frozenset[str]]
    digest: str | None
    unapplied: ServedArtifact | None = None


class Grants:
    def __init__(self, artifact: ServedArtifact) -> None:
        self.at_start = artifact
        self.record = Record(artifact.folder)
        # What this session has seen and the record could not take, by digest.
        self._unrecorded: dict[str, ServedArtifact] = {}
        self._paths = self._watched(artifact)
        self._settled_stamps: list[Any] | None = None
        self.first = self.latest = self._granted(artifact, startable=None)
        if self.first.unusable:
            tell_user(f"{_AFTER_APPLY}: {listing(self.first.unusable)}")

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
        self.latest = self._granted(on_disk, startable=self.first.tools)
        self._paths = self._watched(on_disk)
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

    def _watched(self, artifact: ServedArtifact) -> list[str]:
        return [self.record.artifacts, *(str(artifact.folder / name) for name in artifact.files)]

    def _granted(self, on_disk: ServedArtifact, startable: Mapping[str, Grant] | None) -> Granted:
        """`startable` are the tools that were granted when the servers were chosen."""
        seen = recorded_with(on_disk, self.record)
        if seen and not os.path.isdir(os.path.join(self.record.artifacts, on_disk.digest)):
            self._unrecorded[on_disk.digest] = on_disk
        seen = seen and [*seen, *self._unrecorded.values()]
        every = list({each.digest: each for each in [self.at_start, *seen]}.values())

        names = on_disk.plan.tools.destinations
        unusable = dict.fromkeys(
            self.at_start.plan.tools.destinations.keys() - names.keys(), "no longer granted"
        )
        tools, instruction_pins = {}, {}
        for name in names:
            if reason := _difference(name, seen, _AFTER_APPLY) or _new_pin(name, seen):
                unusable[name] = reason
            elif reason := _difference(name, every, _AFTER_RESTART):
                unusable[name] = reason
            elif startable is not None and name not in startable:
                unusable[name] = _AFTER_RESTART
            else:
                tools[name] = grant = grant_under(name, every)
                pins = [server.get("instructions_digest") for server in _servers(name, every)]
                instruction_pins[grant.server] = frozenset(filter(None, pins))
        is_applied = all(each.digest == on_disk.digest for each in seen)
        unapplied = None if is_applied else on_disk
        return Granted(tools, unusable, instruction_pins, on_disk.digest, unapplied)


def grant_under(name: str, artifacts: Sequence[ServedArtifact]) -> Grant:
    """The narrowest grant of a tool that each of the artifacts has."""
    entries = [each.plan.tools.destinations[name] for each in artifacts]
    servers = _servers(name, artifacts)
    effects = [each.effect for each in entries if each.paths or each.urls or each.roots]
    marked = MarkedTool(
        name=entries[0].name,
        server=servers[0],
        effect=max(effects, key=EFFECTS.index, default="destructive"),
        paths=sorted({mark for each in entries for mark in each.paths}),
        urls=sorted({mark for each in entries for mark in each.urls}),
        roots=[mark for mark in entries[0].roots if all(mark in each.roots for each in entries)],
    )
    return Grant(
        server=entries[0].server,
        name=entries[0].name,
        pins=frozenset(filter(None, (each.digest for each in entries))),
        marks=frozenset(mark for each in entries for mark in each.marks),
        timeout=min(server.get("timeout", math.inf) for server in servers),
        terms=tuple(dict.fromkeys(each.terms for each in entries if each.terms != NO_TERMS)),
        marked=marked,
        guards=tuple(each.guard for each in artifacts if each.guard),
    )


def _difference(name: str, artifacts: Sequence[ServedArtifact], until: str) -> str | None:
    """Why the artifacts do not all grant the same tool, of a server that starts in the same way."""
    if not artifacts or any(name not in each.plan.tools.destinations for each in artifacts):
        return until
    # One server may reach more than another would: a wider folder, another key.
    first, *others = map(_identity, _servers(name, artifacts))
    its_names = {each.plan.tools.destinations[name].name for each in artifacts}
    if len(its_names) > 1 or any(other != first for other in others):
        return f"{until}, since its server has changed"
    return None


def _new_pin(name: str, artifacts: Sequence[ServedArtifact]) -> str | None:
    pins = {each.plan.tools.destinations[name].digest for each in artifacts} - {None}
    return f"{_AFTER_APPLY}, since its pin has changed" if len(pins) > 1 else None


def _servers(name: str, artifacts: Sequence[ServedArtifact]) -> list[Server]:
    return [each.plan.servers[each.plan.tools.destinations[name].server] for each in artifacts]


def _identity(server: Server) -> Server:
    return {key: value for key, value in server.items() if key not in _SAME_SERVER_WITHOUT}


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return (0,)
    return status.st_ctime_ns, status.st_mtime_ns, status.st_ino, status.st_size
