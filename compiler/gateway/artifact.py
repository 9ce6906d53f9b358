"""An agent's artifact, read as the gateway obeys it."""

import os
from pathlib import Path
from typing import NamedTuple

from ..artifacts.lock import content_digest
from ..artifacts.manifest import MANIFEST, digest, parse_manifest, read_artifact_file
from ..enforce.plan import GatewayPlan, load_gateway
from ..formats.text import shown
from ..hosts.mcp.facts import GATEWAY
from ..model import ids
from ..model.findings import BadInput, CannotRun, Finding, Location
from ..model.words import quote


class ServedArtifact(NamedTuple):
    """`digest` is the one that the lock has for it."""

    folder: Path
    agent: str
    digest: str
    files: tuple[str, ...]
    plan: GatewayPlan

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
        files=(MANIFEST, *files),
        plan=load_gateway(files[GATEWAY], shown(folder / GATEWAY)),
    )


def _edited(file: Path) -> BadInput:
    return BadInput(
        Finding(
            rule=ids.EDITED,
            message="the artifact was edited, so the gateway does not start",
            at=Location(shown(file)),
            help="run `amac compile --force`",
        )
    )
