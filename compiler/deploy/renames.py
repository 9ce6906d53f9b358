"""Carries a team member's history over to its new name, after its folder and cards were renamed."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from ..artifacts.manifest import digest
from ..artifacts.single_file import replace_file
from ..formats.text import read_if_present
from . import backups
from .changes import share_digest
from .ledger import Ledger
from .records import Backup, Share, State, Step, record_bytes


def renamed_members(
    ledger: Ledger, departed: Collection[str], members: Collection[str]
) -> dict[str, str]:
    """The new name of each departed member whose very files are now in just one new member's folder."""
    state = ledger.state()
    pairs = [
        (old, new)
        for old in departed
        for new in members
        if new not in state.artifacts and _has_moved(Rename(old, new), state, ledger.base)
    ]
    olds, news = [old for old, _ in pairs], [new for _, new in pairs]
    return {old: new for old, new in pairs if olds.count(old) == news.count(new) == 1}


class Rename:
    """A member's folder has its name, and the names of its cards end with it."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new

    def agent(self, name: str) -> str:
        return self.new if name == self.old else name

    def path(self, name: str) -> str:
        path = PurePosixPath(name)
        if path.parts[0] == self.old:
            path = PurePosixPath(self.new, *path.parts[1:])
        if path.suffix == ".md" and f"-{path.stem}".endswith(f"-{self.old}"):
            path = path.with_stem(path.stem.removesuffix(self.old) + self.new)
        return path.as_posix()

    def text(self, content: bytes) -> bytes:
        word = rb"(?<!\w)" + re.escape(self.old.encode()) + rb"(?![\w-])"
        return re.sub(word, lambda _: self.new.encode(), content)

    def state(self, state: State) -> State:
        files = {}
        for name, share in state.files.items():
            if self.old in share.agents:
                name = self.path(name)
            files[name] = replace(share, agents=tuple(sorted(map(self.agent, share.agents))))
        return replace(
            state,
            files=files,
            artifacts={self.agent(name): each for name, each in state.artifacts.items()},
            changed={self.agent(name): each for name, each in state.changed.items()},
        )


def _has_moved(rename: Rename, state: State, base: Path) -> bool:
    def is_there(name: str, share: Share) -> bool:
        content = read_if_present(base / rename.path(name))
        return content is not None and share_digest(share, content, name) == share.applied

    own = [each for each in state.files.items() if rename.old in each[1].agents]
    whole_files = [(name, share) for name, share in own if share.kind == "file"]
    is_gone = not (base / rename.old).exists()
    return is_gone and bool(whole_files) and all(is_there(*each) for each in whole_files)


def carry_over(ledger: Ledger, rename: Rename) -> None:
    """Rewrites each backup's record, and last the ledger, so that a run that is killed is repeated."""
    records = list(backups.finished(ledger.backups))[::-1]
    versions = _renamed_versions(ledger, rename, records)
    for folder, record in records:
        for number, step in enumerate(record.steps):
            if step.agent == rename.old:
                _rename_step(step, number, folder, rename, versions.get(step.path, {}))
        record.folders = [rename.path(name) for name in record.folders]
        record.state = rename.state(record.state)
        record.modes = {rename.agent(name): each for name, each in record.modes.items()}
        record.undone = {rename.agent(name): each for name, each in record.undone.items()}
        replace_file(folder / backups.RECORD, record_bytes(record))
    replace_file(ledger.file, record_bytes(rename.state(ledger.state())))


def _renamed_versions(
    ledger: Ledger, rename: Rename, records: list[tuple[Path, Backup]]
) -> dict[str, dict[str, bytes]]:
    """For each file in which the user changed only the name: its versions under the new name.

    They are keyed by the digests that they had. An undo must not bring the old name back.
    """
    steps_on: dict[str, list[tuple[Path, Step]]] = {}
    for folder, record in records:
        for step in record.steps:
            if step.agent == rename.old and step.agent not in record.undone:
                steps_on.setdefault(step.path, []).append((folder, step))
    versions = {}
    for path, steps in steps_on.items():
        now = read_if_present(ledger.base / rename.path(path)) or b""
        before = Rename(rename.new, rename.old).text(now)
        if before != now and rename.text(before) == now and digest(before) == steps[-1][1].new:
            copies = [(folder / step.old).read_bytes() for folder, step in steps if step.old]
            versions[path] = {digest(each): rename.text(each) for each in (*copies, before)}
    return versions


def _rename_step(
    step: Step, number: int, folder: Path, rename: Rename, versions: Mapping[str, bytes]
) -> None:
    """The backup keeps its copy under the old name too."""
    if step.old and (copy := versions.get(digest((folder / step.old).read_bytes()))):
        step.old = f"{number}-{digest(copy)[:8]}-{PurePosixPath(step.path).name}"
        replace_file(folder / step.old, copy)
    if step.new and step.new in versions:
        step.new = digest(versions[step.new])
    step.agent, step.path = rename.new, rename.path(step.path)
