"""What is in the artifacts folder, against what the policy compiles to today."""

import os
import shlex
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from ..formats.text import BOM, shown
from ..model import ids
from ..model.findings import Finding, Location
from ..model.ids import RuleId
from ..model.roles import Agent
from ..model.surface import Files
from ..model.words import quote
from .lock import Entry, content_digest, read_lock
from .manifest import (
    MANIFEST,
    Manifest,
    conflicted,
    digest,
    digests,
    parse_manifest,
    read_artifact_file,
)
from .write import unfinished

State = Literal["current", "stale", "edited", "rolled-back"]
_COMPILE = "run `amac compile`"


class Output(NamedTuple):
    """What the policy compiles to for one agent."""

    files: Files
    manifest: Manifest
    entry: Entry


class Artifact(NamedTuple):
    """One agent's folder. `files` are those that count.

    `same` says that they and the manifest are today's; `older`, that they are whole but from
    before the last compile.
    """

    state: State
    files: Files
    same: bool = False
    findings: tuple[Finding, ...] = ()
    older: bool = False


class Orphan(NamedTuple):
    """A folder with a manifest and no agent."""

    name: str
    manifest: Manifest
    edited_files: list[str]


class ArtifactsFolder:
    """The folder of all artifacts. A runtime's `required_files` count even if no manifest lists them."""

    def __init__(self, out: Path, required_files: Mapping[str, Collection[str]]) -> None:
        self.out = out
        self.lock = read_lock(out)
        self.unfinished = unfinished(out)
        self._required_files = required_files
        self._shown = shown(out)
        self._digests: dict[int, tuple[Files, dict[str, str], str]] = {}

    def folder(self, agent: str) -> str:
        return f"{self._shown}{os.sep}{agent}"

    def place(self, agent: str, file: str, line: int | None = None) -> Location:
        return Location(file=os.path.join(self.folder(agent), file), line=line)

    def output(self, agent: Agent, files: Files) -> Output:
        # Agents of one role share one `files` value. Keeping it here keeps its id from being reused.
        if id(files) not in self._digests:
            each = digests(files)
            self._digests[id(files)] = files, each, content_digest(each)
        _, each, whole = self._digests[id(files)]
        role, runtime = agent.role.name, agent.runtime
        return Output(
            files=files,
            manifest=Manifest(agent=agent.name, role=role, runtime=runtime, files=each),
            entry=Entry(role=role, runtime=runtime, sha256=whole),
        )

    def inspect(self, agent: str, today: Output) -> Artifact:
        folder = self.folder(agent) + os.sep
        raw_manifest = read_artifact_file(folder + MANIFEST)
        if raw_manifest is not None:
            raw_manifest = raw_manifest.removeprefix(BOM)
        found = {name: read_artifact_file(folder + name) for name in today.files}
        if raw_manifest != today.manifest.to_bytes() or found != today.files:
            return self._differing(agent, today, raw_manifest, found)
        if self.lock.entries.get(agent) == today.entry or self.lock.fault:
            return Artifact(state="current", files=today.files, same=True)
        finding = self._finding(ids.STALE, agent, "is not in the lock as it is now")
        return Artifact(state="stale", files=today.files, same=True, findings=(finding,))

    def _finding(
        self, rule: RuleId, agent: str, message: str, file: str = MANIFEST, help: str = _COMPILE
    ) -> Finding:
        message = f"the artifact of {quote(agent)} {message}"
        return Finding(
            rule=rule, message=message, at=self.place(agent, file), help=help, agent=agent
        )

    def _differing(
        self, agent: str, today: Output, raw_manifest: bytes | None, found: dict[str, bytes | None]
    ) -> Artifact:
        folder = self.folder(agent)
        manifest = parse_manifest(raw_manifest, os.path.join(folder, MANIFEST))
        if manifest:
            names = sorted({*manifest.files, *self._required_files.get(manifest.runtime, ())})
            found = {name: read_artifact_file(os.path.join(folder, name)) for name in names}
        files = {name: data for name, data in found.items() if data is not None}
        actual = digests(files)
        roll_back = (
            f"to roll back, check out the whole folder: `git checkout REV -- {shlex.quote(folder)}`"
        )

        def stale(message: str, file: str = MANIFEST, help: str = _COMPILE) -> Artifact:
            finding = self._finding(ids.STALE, agent, message, file, help)
            return Artifact(state="stale", files=files, findings=(finding,))

        for name, data in {MANIFEST: raw_manifest or b"", **files}.items():
            if conflicted(data):
                return stale("has a merge conflict", name)
        if edited := self._edited(agent, today, actual, manifest, raw_manifest is not None):
            force = f"amac compile --force --agent {agent}"
            help = f"change the policy instead, and run `{force}`; {roll_back}"
            message = "was edited: this file matches neither its manifest nor the policy"
            findings = tuple(
                self._finding(ids.EDITED, agent, message, name, help) for name in edited
            )
            return Artifact(state="edited", files=files, findings=findings)
        if manifest is None or len(files) < len(found):
            absent = min(found.keys() - files.keys()) if manifest else MANIFEST
            return stale(f"lacks `{absent}`" if files else "is missing", absent)
        if agent in self.unfinished:
            return stale("was left unfinished by an interrupted compile")

        locked = self.lock.entries.get(agent)
        is_whole = actual == manifest.files
        if locked != today.entry or manifest.runtime != today.manifest.runtime:
            older = locked is not None and is_whole and content_digest(actual) != locked.sha256
            return stale("is not what the policy compiles to now")._replace(older=older)
        if not is_whole:
            return stale("mixes files of two compiles", help=f"{_COMPILE}; or, {roll_back}")
        if manifest == today.manifest:
            return stale("has a manifest that was laid out anew")
        return Artifact(state="rolled-back", files=files, older=True)

    def _edited(
        self,
        agent: str,
        today: Output,
        actual: Mapping[str, str],
        manifest: Manifest | None,
        has_manifest_file: bool,
    ) -> list[str]:
        """The files that match neither a manifest, nor today's output, nor an interrupted compile."""
        locked = self.lock.entries.get(agent)
        if has_manifest_file and (manifest is None or manifest.agent != agent):
            return [MANIFEST]
        if not has_manifest_file and locked and content_digest(actual) == locked.sha256:
            return []
        records = [today.manifest.files, self.unfinished.get(agent, {})]
        if manifest:
            records.append(manifest.files)
        edited = []
        for name, sha in actual.items():
            if all(record.get(name) != sha for record in records):
                edited.append(name)
        return edited

    def orphans(self, agents: Collection[str]) -> Iterator[Orphan]:
        if not self.out.is_dir():
            return
        for name in sorted(set(os.listdir(self.out)).difference(agents)):
            folder = self.folder(name)
            if os.path.islink(folder):
                continue
            file = os.path.join(folder, MANIFEST)
            manifest = parse_manifest(read_artifact_file(file), file)
            if manifest is None:
                continue
            edited = []
            for each, sha in manifest.files.items():
                data = read_artifact_file(os.path.join(folder, each))
                if data and digest(data) != sha:
                    edited.append(each)
            yield Orphan(name=name, manifest=manifest, edited_files=edited)
