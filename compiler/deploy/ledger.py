"""What `apply` has written, and how to take it back.

An apply is a numbered backup folder, with the old content of every file that it touches. A
`pending` file names that folder for as long as the bodies may be half changed; whoever finds one
restores the backup first. Undoing is the same restoration, asked for on purpose.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..artifacts.manifest import MANIFEST, digest
from ..artifacts.private import STATE, private_folder
from ..artifacts.single_file import replace_file, stage, staged_name
from ..formats.text import read_if_present, shown
from ..model import ids
from ..model.findings import BadInput, Finding, Location
from . import backups
from .changes import FileChange, share_digest
from .records import Backup, Share, State, Step, read_record, record_bytes


class Restoration(NamedTuple):
    """A backup to put back: for some agents or, with none named, for all."""

    backup: Path
    agents: tuple[str, ...] = ()


class Ledger:
    """`artifacts` is the project's artifacts folder. Several projects may apply to one base."""

    def __init__(self, base: Path, artifacts: Path) -> None:
        self._base = Path(os.path.realpath(base))
        self._artifacts = Path(os.path.realpath(artifacts))
        self.folder = self._base / STATE
        self.file = self.folder / "applied.json"
        self.backups = self.folder / "backups"
        self._pending = self.folder / "pending"
        for path in (self.folder, self.backups):
            if not Path(os.path.realpath(path)).is_relative_to(self._base):
                raise _link("a symbolic link leads amac's own folder out of the base", path)

    def _name(self, path: Path) -> str:
        """Relative where it can be, so that the base may be mounted elsewhere next time."""
        if path.is_relative_to(self._base):
            return path.relative_to(self._base).as_posix()
        return str(path)

    def path_of(self, step: Step) -> Path:
        return self._base / step.path

    # What is deployed.

    def state(self) -> State:
        return read_record(self.file, State) or State(format_version=1, files={}, artifacts={})

    def shares(self) -> dict[Path, Share]:
        return {self._base / name: share for name, share in self.state().files.items()}

    def is_another_projects(self, share: Share) -> bool:
        """Whether it came from another artifacts folder, which still has that agent."""
        source = self._base / share.source
        if not share.source or source == self._artifacts:
            return False
        return (source / share.agent / MANIFEST).is_file()

    def changed_at(self) -> dict[str, int]:
        """When each agent last got something new, or lost it again."""
        periods = backups.periods(self.backups)
        return {name: each[0].start for name, each in periods.items()} | self.state().changed

    # Applying.

    def commit(
        self,
        plans: Mapping[str, Sequence[FileChange]],
        artifacts: Mapping[str, str | None],
        modes: Mapping[str, str | None],
    ) -> Path | None:
        """Writes every agent's files, or none. Returns the backup, if any file changed.

        `artifacts` has the digest that each agent gets, or None for one that has left.
        """
        before = self.state()
        after = self._state_after(before, plans, artifacts)
        changes = {}
        for agent, plan in plans.items():
            changes.update({change.path: (agent, change) for change in plan if change.changes})
        private_folder(self.folder)
        if not changes:
            replace_file(self.file, record_bytes(after))
            return None
        backup = self._back_up(changes.values(), before, modes)
        try:
            _install([change for _, change in changes.values()])
            replace_file(self.file, record_bytes(after))
            self._pending.unlink()
        except BaseException:
            # If this fails too, as on a full disk, `pending` stays and the next run does it.
            with suppress(OSError):
                self.restore(Restoration(backup))
            raise
        if any(change.new is None for _, change in changes.values()):
            self._remove_emptied(change.path for _, change in changes.values())
        return backup

    def _state_after(
        self,
        before: State,
        plans: Mapping[str, Sequence[FileChange]],
        artifacts: Mapping[str, str | None],
    ) -> State:
        after = _copy(before)
        for agent, plan in plans.items():
            for change in plan:
                name = self._name(change.path)
                if change.share and change.new is not None:
                    after.files[name] = self._stamped(change.share, change.new, name)
                else:
                    after.files.pop(name, None)
                if change.changes:
                    after.changed[agent] = backups.now()
        for agent, version in artifacts.items():
            if version is None:
                after.artifacts.pop(agent, None)
                after.changed.pop(agent, None)
            elif version != before.artifacts.get(agent):
                after.artifacts[agent] = version
                after.changed[agent] = backups.now()
        return after

    def _stamped(self, share: Share, content: bytes, name: str) -> Share:
        """A copy of the base has copies of the files inside it, and not of those outside."""
        source = str(self._artifacts) if os.path.isabs(name) else self._name(self._artifacts)
        return replace(share, applied=share_digest(share, content, name), source=source)

    def _back_up(
        self,
        changes: Iterable[tuple[str, FileChange]],
        state: State,
        modes: Mapping[str, str | None],
    ) -> Path:
        last = max(map(backups.number_of, backups.numbered(self.backups)), default=0)
        backup = self.backups / f"{last + 1:04}"
        steps = []
        new_folders: set[str] = set()
        try:
            backup.mkdir(parents=True)
            for number, (agent, change) in enumerate(changes):
                step = Step(
                    path=self._name(change.path), agent=agent, old=None, new=None, mode=None
                )
                if change.old is not None:
                    step.old = f"{number}-{change.path.name}"
                    step.mode = change.path.stat().st_mode & 0o7777
                    replace_file(backup / step.old, change.old)
                if change.new is not None:
                    step.new = digest(change.new)
                steps.append(step)
                missing = [folder for folder in change.path.parents if not folder.exists()]
                new_folders.update(map(self._name, missing))
            # `pending` comes first: a record with no `pending` would pass for a finished apply.
            replace_file(self._pending, backup.name.encode())
            record = Backup(
                format_version=1,
                steps=steps,
                folders=sorted(new_folders, reverse=True),
                state=state,
                time=backups.now(),
                modes=dict(modes),
            )
            replace_file(backup / backups.RECORD, record_bytes(record))
        except BaseException:
            shutil.rmtree(backup, ignore_errors=True)
            self._pending.unlink(missing_ok=True)
            raise
        return backup

    def _remove_emptied(self, files: Iterable[Path]) -> None:
        """Only the folders that an apply made."""
        made: set[str] = set()
        with suppress(BadInput):
            for _, record in backups.finished(self.backups):
                made.update(record.folders)
        around = {self._name(folder) for file in files for folder in file.parents}
        for name in sorted(made & around, reverse=True):
            with suppress(OSError):
                (self._base / name).rmdir()

    # Going back.

    def interrupted(self) -> Restoration | None:
        pending = read_if_present(self._pending)
        if pending is None:
            return None
        number, *agents = pending.decode(errors="replace").split(" ")
        backup = self.backups / (number if number.isdecimal() else "unknown")
        return Restoration(backup=backup, agents=tuple(agents))

    def newest(self, agents: Collection[str] = ()) -> Restoration | None:
        """The newest apply that is still in force, for anyone or for one of these agents."""
        for backup, record in backups.finished(self.backups):
            restoration = Restoration(backup=backup, agents=tuple(agents))
            if not backup.name.endswith(backups.UNDONE) and _in_force(record, restoration):
                return restoration
        return None

    def steps_of(self, restoration: Restoration) -> list[Step]:
        record = backups.read_backup(restoration.backup)
        steps = _in_force(record, restoration) if record else []
        # Paths were recorded with every link resolved.
        for path in map(self.path_of, steps):
            if Path(os.path.realpath(path)) != path:
                message = (
                    "a symbolic link has appeared on the way to this file since it was applied"
                )
                raise _link(message, path)
        return steps

    def edited_since(self, backup: Path, steps: Iterable[Step]) -> list[Path]:
        """Files that are neither as that apply found them nor as it left them."""
        edited = []
        for step in steps:
            now = read_if_present(self.path_of(step))
            if now is not None and digest(now) != step.new and now != _old_content(backup, step):
                edited.append(self.path_of(step))
        return edited

    def restore(self, restoration: Restoration) -> None:
        """Can be run again if it is interrupted."""
        backup = restoration.backup
        record, steps = backups.read_backup(backup), self.steps_of(restoration)
        if self.interrupted() != restoration:
            replace_file(self._pending, " ".join([backup.name, *restoration.agents]).encode())
        if record and steps:
            self._put_back(backup, steps, record.folders)
            self._put_back_state(record.state, steps)
            record.undone.update({step.agent: backups.now() for step in steps})
            replace_file(backup / backups.RECORD, record_bytes(record))
        if backup.exists() and not (record and _in_force(record, Restoration(backup))):
            backup.rename(backup.with_name(backup.name + backups.UNDONE))
        self._pending.unlink()

    def _put_back(self, backup: Path, steps: list[Step], new_folders: list[str]) -> None:
        """What was edited since is kept in the backup."""
        for number, path in enumerate(self.edited_since(backup, steps)):
            content = path.read_bytes()
            replace_file(backup / f"edited-{number}-{digest(content)[:8]}-{path.name}", content)
        changes = []
        for step in steps:
            path = self.path_of(step)
            staged_name(path).unlink(missing_ok=True)
            now, then = read_if_present(path), _old_content(backup, step)
            if now != then:
                changes.append(FileChange(path=path, old=now, new=then, share=None, mode=step.mode))
        _install(changes)
        for name in new_folders:
            with suppress(OSError):
                (self._base / name).rmdir()

    def _put_back_state(self, then: State, steps: list[Step]) -> None:
        """Other agents may have been applied or undone since, so their entries stay."""
        now = self.state()
        if now == then:
            return
        agents, changed = {step.agent for step in steps}, {step.path for step in steps}
        state = _copy(now)
        for name, share in [*now.files.items(), *then.files.items()]:
            if name in changed or share.agent in agents:
                state.files.pop(name, None)
                if name in then.files:
                    state.files[name] = then.files[name]
        for agent in agents:
            state.artifacts.pop(agent, None)
            if agent in then.artifacts:
                state.artifacts[agent] = then.artifacts[agent]
            state.changed[agent] = backups.now()
        replace_file(self.file, record_bytes(state))


def _link(message: str, path: Path) -> BadInput:
    at = Location(shown(path))
    return BadInput(Finding(rule=ids.SYMLINK, message=message, at=at, help="replace the link"))


def _copy(state: State) -> State:
    return replace(
        state, files=dict(state.files), artifacts=dict(state.artifacts), changed=dict(state.changed)
    )


def _in_force(record: Backup, restoration: Restoration) -> list[Step]:
    steps = [step for step in record.steps if step.agent not in record.undone]
    if restoration.agents:
        return [step for step in steps if step.agent in restoration.agents]
    return steps


def _old_content(backup: Path, step: Step) -> bytes | None:
    return (backup / step.old).read_bytes() if step.old else None


def _install(changes: Sequence[FileChange]) -> None:
    """Every file is staged before any is replaced, so that running out of room changes nothing."""
    for change in changes:
        if change.new is not None:
            change.path.parent.mkdir(parents=True, exist_ok=True)
            stage(change.path, change.new, change.mode)
    for change in changes:
        if change.new is None:
            change.path.unlink(missing_ok=True)
        else:
            os.replace(staged_name(change.path), change.path)
