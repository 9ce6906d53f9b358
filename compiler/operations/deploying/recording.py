"""Puts the artifacts that `apply` has proved into the record, which the gateway and the guard obey."""

import os
from collections.abc import Collection

from ...artifacts.manifest import MANIFEST
from ...enforce.record import Record, state_folders
from ...gateway.artifact import ServedArtifact, read_artifact
from ...hosts.registry import RUNTIMES
from ...model.findings import CannotRun
from ...model.words import quote
from ..compiling.build import Build


def recordable(build: Build, names: Collection[str]) -> list[str]:
    """Those of the named agents, or of all, that read their artifact where it lies."""
    project = build.project
    agents = [project.agent(name) for name in names or project.agents]
    return [each.name for each in agents if RUNTIMES[each.runtime].facts.reads_artifact]


def proved_artifact(build: Build, name: str) -> ServedArtifact:
    artifact = read_artifact(build.project.paths.out.absolute() / name)
    if dict(artifact.files) != {**build.checked_in(name), MANIFEST: artifact.files[MANIFEST]}:
        raise CannotRun(
            f"the artifact of {quote(name)} changed meanwhile", "run `amac apply` again"
        )
    return artifact


def held_back(artifact: ServedArtifact) -> bool:
    """Whether the record has another artifact, which a running agent may be bound by."""
    return any(
        os.path.basename(copy) != artifact.digest for copy in Record(artifact.folder).copies()
    )


def record(artifacts: Collection[ServedArtifact]) -> list[str]:
    """Returns a note for each state folder that cannot be written."""
    notes = []
    for state in state_folders():
        try:
            for artifact in artifacts:
                Record(artifact.folder, state).start_anew(artifact.digest, artifact.files)
        except OSError as error:
            notes.append(
                f"cannot write the record in {quote(state)} ({error.strerror}), so what it holds "
                "still binds, and a checkout can bring back what the policy has taken away"
            )
    return notes
