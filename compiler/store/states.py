"""What is in the artifacts folder, against what the policy compiles to today."""

import os
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from ..load.text import shown
from ..model.findings import Finding, Location
from ..model.roles import Agent
from ..model.surface import ALLOWLIST, FLAG, GATEWAY, HERRAMIENTAS, MANIFEST, Files
from ..model.words import quote
from .lock import Entry, content_digest, read_lock
from .manifest import Manifest, conflicted, digest, digests, parse_manifest, read_artifact_file
from .write import read_journal

State = Literal["current", "stale", "edited", "rolled-back"]
_COMPILE = "run `amac compile`"


class Output(NamedTuple):
    """What the policy compiles to for one agent."""

    files: Files
    manifest: Manifest
    entry: Entry


class Artifact(NamedTuple):
    """One agent's folder. `files` are those that count.

    `same` says that they and the manifest are today's; `older`, that they are whole but from before the last compile.
    """

    state: State
    files: Files
    same: bool = False
    findings: tuple[Finding, ...] = ()
    older: bool = False


class Store:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.lock = read_lock(out)
        self.journal = read_journal(out)
        self._shown = shown(out)
        self._digests: dict[int, tuple[Files, dict[str, str], str]] = {}

    def folder(self, agent: str) -> str:
        return f"{self._shown}{os.sep}{agent}"

    def output(self, agent: Agent, files: Files) -> Output:
        # Agents of one role share one `files` value. Keeping it here keeps its id from being reused.
        if id(files) not in self._digests:
            each = digests(files)
            self._digests[id(files)] = files, each, content_digest(each)
        _, each, whole = self._digests[id(files)]
        role = agent.role.name
        return Output(files, Manifest(agent.name, role, agent.runtime, each), Entry(role, agent.runtime, whole))

    def inspect(self, agent: Agent, today: Output) -> Artifact:
        folder = self.folder(agent.name) + os.sep
        raw = read_artifact_file(folder + MANIFEST)
        found = {name: read_artifact_file(folder + name) for name in today.files}
        if raw != today.manifest.to_bytes() or found != today.files:
            return self._differing(agent, today, raw, found)
        if self.lock.entries.get(agent.name) == today.entry or self.lock.fault:
            return Artifact("current", today.files, same=True)
        return Artifact("stale", today.files, True, (self._about(agent, "stale", "is not in the lock as it is now"),))

    def _about(self, agent: Agent, rule: str, message: str, file: str = "", help: str = _COMPILE) -> Finding:
        at = Location(os.path.join(self.folder(agent.name), file or MANIFEST))
        return Finding(rule, f"the artifact of {quote(agent.name)} {message}", at, help, agent=agent.name)

    def _differing(self, agent: Agent, today: Output, raw: bytes | None, found: dict[str, bytes | None]) -> Artifact:
        folder = self.folder(agent.name)
        manifest = parse_manifest(raw, os.path.join(folder, MANIFEST))
        recorded: Mapping[str, str] = manifest.files if manifest else {}
        if manifest:
            needed = [GATEWAY] if manifest.runtime == "mcp" else [ALLOWLIST, FLAG, HERRAMIENTAS]
            found = {name: read_artifact_file(os.path.join(folder, name)) for name in sorted({*recorded, *needed})}
        files = {name: data for name, data in found.items() if data is not None}
        actual = digests(files)
        locked = self.lock.entries.get(agent.name)

        def stale(message: str, file: str = "", help: str = _COMPILE) -> Artifact:
            return Artifact("stale", files, findings=(self._about(agent, "stale", message, file, help),))

        if conflicts := [name for name, data in {MANIFEST: raw or b"", **files}.items() if conflicted(data)]:
            return stale("has a merge conflict", conflicts[0])
        interrupted = self.journal.get(agent.name, {})
        edited = [
            name
            for name, sha in actual.items()
            if sha not in (recorded.get(name), today.manifest.files.get(name), *interrupted.get(name, ()))
        ]
        if raw is None and locked and content_digest(actual) == locked.sha256:
            edited = []
        elif raw is not None and (manifest is None or manifest.agent != agent.name):
            edited = [MANIFEST]
        whole = f"to roll back, check out the whole folder: `git checkout REV -- {shlex.quote(folder)}`"
        if edited:
            help = f"change the policy instead, and run `amac compile --force --agent {agent.name}`; {whole}"
            message = "was edited: this file matches neither its manifest nor the policy"
            return Artifact(
                "edited", files, False, tuple(self._about(agent, "edited", message, n, help) for n in edited)
            )
        if manifest is None or len(files) < len(found):
            absent = min(found.keys() - files.keys()) if manifest else MANIFEST
            return stale(f"lacks `{absent}`" if files else "is missing", absent)
        if agent.name in self.journal:
            return stale("was left unfinished by an interrupted compile")
        if locked != today.entry or manifest.runtime != agent.runtime:
            older = locked is not None and actual == recorded and content_digest(actual) != locked.sha256
            return stale("is not what the policy compiles to now")._replace(older=older)
        if manifest == today.manifest and actual == recorded:
            return stale("has a manifest that was laid out anew")
        if actual != recorded:
            return stale("mixes files of two compiles", help=f"{_COMPILE}; or, {whole}")
        return Artifact("rolled-back", files, older=True)

    def orphans(self, agents: Mapping[str, object]) -> Iterator[tuple[str, Manifest, list[str]]]:
        """Each folder with a manifest and no agent, and those of its files that were edited."""
        if not self.out.is_dir():
            return
        for name in sorted(set(os.listdir(self.out)).difference(agents)):
            folder = self.folder(name)
            file = os.path.join(folder, MANIFEST)
            if not os.path.islink(folder) and (manifest := parse_manifest(read_artifact_file(file), file)):
                found = {each: read_artifact_file(os.path.join(folder, each)) for each in manifest.files}
                yield (name, manifest, [n for n, data in found.items() if data and digest(data) != manifest.files[n]])
