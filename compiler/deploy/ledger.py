"""What `apply` has written, and the writing of one more apply.

An apply is a numbered backup folder, with the old content of every file that it touches. A
`pending` file names that folder for as long as the bodies may be half changed.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..artifacts.manifest import MANIFEST, digest
from ..artifacts.private import STATE, private_folder
from ..artifacts.single_file import replace_file
from ..formats.text import read_if_present, shown
from ..model import ids
from ..model.findings import BadInput, Finding, Location
from . import backups
from .changes import FileChange, share_digest
from .install import install, remove_empty, staged
from .migrate import migrated_state
from .receipt import as_received, read_receipt
from .records import Backup, Share, State, Step, read_record, record_bytes

# The changes for each agent.
Plans = Mapping[str, Sequence[FileChange]]


class Restoration(NamedTuple):
    """A backup to put back: for some agents or, with none named, for all."""

    backup: Path
    agents: tuple[str, ...] = ()


class Ledger:
    """`artifacts` is the project's artifacts folder. Several projects may apply to one base."""

    def __init__(self, base: Path, artifacts: Path) -> None:
        self.base = Path(os.path.realpath(base))
        self._artifacts = Path(os.path.realpath(artifacts))
        self.folder = self.base / STATE
        self.file = self.folder / "applied.json"
        self.backups = self.folder / "backups"
        self.pending = self.folder / "pending"
        for path in (self.folder, self.backups):
            if not Path(os.path.realpath(path)).is_relative_to(self.base):
                raise link_error("a symbolic link leads amac's own folder out of the base", path)

    def state(self) -> State:
        state = read_record(self.file, State, migrated_state)
        return state or State(format_version=1, files={}, artifacts={})

    def shares(self) -> dict[Path, Share]:
        """amac's share of each file. Where there is a receipt, that says which settings it has."""
        listed_in = cache(read_receipt)
        shares = {}
        for name, share in self.state().files.items():
            path = self.base / name
            if share.receipt:
                share = as_received(share, listed_in(self.base / share.receipt).get(path))
            shares[path] = share
        return shares

    def own_shares(self) -> dict[Path, Share]:
        """Without those from another artifacts folder that still has their agents."""
        shares = {}
        for path, share in self.shares().items():
            source = self.base / share.source
            is_foreign = share.source and source != self._artifacts
            if not (is_foreign and any((source / a / MANIFEST).is_file() for a in share.agents)):
                shares[path] = share
        return shares

    def changed_at(self) -> dict[str, int]:
        """When each agent last got something new, or lost it again."""
        periods = backups.periods(self.backups)
        return {name: each[0].start for name, each in periods.items()} | self.state().changed

    def interrupted(self) -> Restoration | None:
        """What must be put back, if an apply or an undo did not finish."""
        pending = read_if_present(self.pending)
        if pending is None:
            return None
        number, *agents = pending.decode(errors="replace").split(" ")
        backup = self.backups / (number if number.isdecimal() else "unknown")
        return Restoration(backup=backup, agents=tuple(agents))

    def mark_pending(self, restoration: Restoration) -> None:
        replace_file(
            self.pending, " ".join([restoration.backup.name, *restoration.agents]).encode()
        )

    def commit(
        self, plans: Plans, artifacts: Mapping[str, str | None], modes: Mapping[str, str | None]
    ) -> Path | None:
        """Writes every agent's files, and returns the backup if there is one.

        `artifacts` has the digest that each agent gets, or None for one that has left. If this
        raises, the apply may be left `interrupted`.
        """
        before = self.state()
        after = self._state_after(before, plans, artifacts)
        steps = []
        for agent, plan in plans.items():
            steps += [(agent, each) for each in plan if self._is_a_step(agent, each, before)]
        private_folder(self.folder)
        if not steps:
            replace_file(self.file, record_bytes(after))
            return None
        backup = self._back_up(steps, before, modes)
        changes = list({change.path: change for _, change in steps if change.changes}.values())
        with staged(changes):
            install(changes)
        replace_file(self.file, record_bytes(after))
        self.pending.unlink()
        self._remove_emptied_folders([change.path for change in changes if change.new is None])
        return backup

    def _name(self, path: Path) -> str:
        """Relative where it can be, so that the base may be mounted elsewhere next time."""
        if path.is_relative_to(self.base):
            return path.relative_to(self.base).as_posix()
        return str(path)

    def _is_a_step(self, agent: str, change: FileChange, before: State) -> bool:
        """Coming to share another agent's file is a step too, so that it is undone first."""
        applied = before.files.get(self._name(change.path))
        return change.changes or bool(applied and change.share and agent not in applied.agents)

    def _state_after(
        self, before: State, plans: Plans, artifacts: Mapping[str, str | None]
    ) -> State:
        after = self.state()
        for agent, plan in plans.items():
            for change in plan:
                self._record(after, change, agent)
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

    def _record(self, state: State, change: FileChange, agent: str) -> None:
        """Gives the agent its share of a file, or takes it away. Only whole files are shared."""
        name = self._name(change.path)
        share = state.files.pop(name, None)
        agents = set(share.agents) - {agent} if share else set()
        if change.share and change.new is not None:
            share = self._stamped(change.share, change.new, name)
            agents = agents | {agent} if share.kind == "file" else {agent}
        if share and agents and change.new is not None:
            state.files[name] = replace(share, agents=tuple(sorted(agents)))

    def _stamped(self, share: Share, content: bytes, name: str) -> Share:
        """The share with its digest and its source.

        For a file outside the base the source is absolute, so that a copy of the base does not
        take that file for its own.
        """
        source = str(self._artifacts) if os.path.isabs(name) else self._name(self._artifacts)
        receipt = share.receipt and self._name(Path(share.receipt))
        applied = share.applied or share_digest(share, content, name)
        return replace(share, applied=applied, source=source, receipt=receipt)

    def _back_up(
        self, steps: Iterable[tuple[str, FileChange]], state: State, modes: Mapping[str, str | None]
    ) -> Path:
        last = max(map(backups.number_of, backups.numbered(self.backups)), default=0)
        backup = self.backups / f"{last + 1:04}"
        record = Backup(1, steps=[], folders=[], state=state, time=backups.now(), modes=dict(modes))
        new_folders: set[Path] = set()
        try:
            backup.mkdir(mode=0o700, parents=True)
            for number, (agent, change) in enumerate(steps):
                step = Step(self._name(change.path), agent, old=None, new=None, mode=None)
                if change.old is not None:
                    step.old = f"{number}-{change.path.name}"
                    step.mode = change.path.stat().st_mode & 0o7777
                    replace_file(backup / step.old, change.old)
                if change.new is not None:
                    step.new = digest(change.new)
                record.steps.append(step)
                new_folders.update(each for each in change.path.parents if not each.exists())
            record.folders = sorted(map(self._name, new_folders), reverse=True)
            # `pending` comes first: a record with no `pending` would pass for a finished apply.
            self.mark_pending(Restoration(backup))
            replace_file(backup / backups.RECORD, record_bytes(record))
        except BaseException:
            shutil.rmtree(backup, ignore_errors=True)
            self.pending.unlink(missing_ok=True)
            raise
        return backup

    def _remove_emptied_folders(self, removed_files: Collection[Path]) -> None:
        """Only the folders that an apply made."""
        if not removed_files:
            return
        made: set[Path] = set()
        with suppress(BadInput):
            for _, record in backups.finished(self.backups):
                made.update(self.base / name for name in record.folders)
        remove_empty(made & {folder for file in removed_files for folder in file.parents})


def link_error(message: str, path: Path) -> BadInput:
    at = Location(shown(path))
    return BadInput(Finding(rule=ids.SYMLINK, message=message, at=at, help="replace the link"))
