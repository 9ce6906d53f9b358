"""An agent's artifact, read as the gateway obeys it."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..artifacts.lock import content_digest, read_lock
from ..artifacts.manifest import MANIFEST, digest, parse_manifest, read_artifact_file
from ..enforce.guard_file import GUARD, GuardFile
from ..enforce.plan import GatewayPlan, load_gateway
from ..enforce.record import Record
from ..formats.text import shown
from ..hosts.mcp.facts import GATEWAY
from ..model import ids
from ..model.findings import AmacError, BadInput, CannotRun, Finding, Location
from ..model.words import quote


class ServedArtifact(NamedTuple):
    """`digest` is the one that the lock has for it."""

    folder: Path
    agent: str
    digest: str
    files: Mapping[str, bytes]
    plan: GatewayPlan
    guard: GuardFile | None

    @property
    def root(self) -> Path:
        """The folder that holds the artifacts."""
        return self.folder.parent.parent


def read_artifact(folder: Path) -> ServedArtifact:
    """Reads each file once, so that the bytes that are obeyed are those that were checked."""
    manifest_file = shown(folder / MANIFEST)
    manifest_bytes = read_artifact_file(manifest_file)
    if manifest_bytes is None:
        help = "name one agent's folder, such as `artifacts/AGENT`"
        raise CannotRun(f"{quote(shown(folder))} is not an artifact", help)
    manifest = parse_manifest(manifest_bytes, manifest_file)
    if manifest is None:
        raise _edited(folder / MANIFEST)
    if manifest.runtime != "mcp":
        message = f"{quote(manifest.agent)} has runtime {quote(manifest.runtime)}"
        raise CannotRun(message, "only runtime `mcp` is served")

    files = {}
    for name in sorted({GATEWAY, *manifest.files}):
        files[name] = read_artifact_file(str(folder / name)) or b""
        if digest(files[name]) != manifest.files.get(name):
            raise _edited(folder / name)
    return ServedArtifact(
        folder=folder,
        agent=os.path.basename(manifest.agent),
        digest=content_digest(manifest.files),
        files={MANIFEST: manifest_bytes, **files},
        plan=load_gateway(files[GATEWAY], shown(folder / GATEWAY)),
        guard=_guard(files[GUARD], folder) if GUARD in files else None,
    )


def recorded_with(on_disk: ServedArtifact, record: Record) -> list[ServedArtifact]:
    """Adds an artifact to the record, and returns it and then every other one there.

    The list is empty if nothing may run before `apply`: the record is damaged, or there is none and
    the lock does not name the artifact.
    """
    copies = record.copies()
    if not copies and not _is_in_the_lock(on_disk):
        return []
    with suppress(OSError):
        record.add(on_disk.digest, on_disk.files)
    seen = [on_disk]
    for copy in map(Path, copies):
        try:
            if copy.name != on_disk.digest:
                seen.append(read_artifact(copy))
        except (AmacError, OSError):
            # If it is gone, `apply` has just replaced it.
            return [] if os.path.lexists(copy) else recorded_with(on_disk, record)
    return seen


def _is_in_the_lock(artifact: ServedArtifact) -> bool:
    try:
        entry = read_lock(artifact.folder.parent).entries.get(artifact.agent)
    except (AmacError, OSError):
        return False
    return entry is not None and entry.sha256 == artifact.digest


def _guard(data: bytes, folder: Path) -> GuardFile:
    with suppress(ValueError, RecursionError, KeyError, TypeError):
        guard: GuardFile = json.loads(data)
        if guard["format_version"] == 1:
            return guard
    raise _edited(folder / GUARD)


def _edited(file: Path) -> BadInput:
    return BadInput(
        Finding(
            rule=ids.EDITED,
            message="the artifact was edited, so the gateway does not start",
            at=Location(shown(file)),
            help="run `amac compile --force`",
        )
    )
