"""Puts a backup back: for `apply --undo`, and after a run that did not finish."""

import os
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from ..artifacts.manifest import digest
from ..artifacts.single_file import replace_file
from ..formats.text import read_if_present
from . import backups
from .changes import FileChange
from .install import clear_staged, install, remove_empty, staged
from .ledger import Ledger, Restoration, link_error
from .records import Backup, Share, State, Step, record_bytes


def newest(ledger: Ledger, agents: Collection[str] = ()) -> Restoration | None:
    """The newest apply that is still in force, for anyone or for one of these agents."""
    for backup, record in backups.finished(ledger.backups):
        if not backup.name.endswith(backups.UNDONE) and _in_force(record, agents):
            return Restoration(backup=backup, agents=tuple(agents))
    return None


class Undo:
    """What putting a backup back would change. `run` does it, and can be repeated if it is killed.

    `edited` has the files that are neither as that apply found them nor as it left them.
    """

    def __init__(self, ledger: Ledger, restoration: Restoration) -> None:
        self._ledger, self._restoration = ledger, restoration
        self._record = backups.read_backup(restoration.backup)
        self._steps = _in_force(self._record, restoration.agents) if self._record else []
        self._agents = {step.agent for step in self._steps}
        self._state = ledger.state()
        self.files: dict[str, list[Path]] = {step.agent: [] for step in self._steps}
        self.edited: list[Path] = []
        self._changes: dict[Path, FileChange] = {}
        for step in self._steps:
            if not self._is_needed_by_another(step):
                self._plan(step)

    def _is_needed_by_another(self, step: Step) -> bool:
        """Whether the file is shared with an agent that stays as it is, such as a skill."""
        if not self._restoration.agents or self._record is None:
            return False
        share = self._state.files.get(step.path)
        if share is None or share.kind != "file":
            return False
        return bool(set(share.agents) - self._agents - self._record.undone.keys())

    def _plan(self, step: Step) -> None:
        path = self._ledger.base / step.path
        # Paths were recorded with every link resolved.
        if Path(os.path.realpath(path)) != path:
            message = "a symbolic link has appeared on the way to this file since it was applied"
            raise link_error(message, path)
        now = read_if_present(path)
        then = (self._restoration.backup / step.old).read_bytes() if step.old else None
        is_as_left = step.new == (None if now is None else digest(now))
        if now != then and not is_as_left and path not in self._changes:
            self.edited.append(path)
        if now != then:
            self.files[step.agent].append(path)
        self._changes[path] = FileChange(path=path, old=now, new=then, mode=step.mode)

    def run(self, keep_edits: bool) -> None:
        """An edited file stays with `keep_edits`, and is otherwise saved in the backup."""
        ledger, backup = self._ledger, self._restoration.backup
        restored = dict(self._changes)
        for number, path in enumerate(self.edited):
            content = restored[path].old
            if keep_edits:
                del restored[path]
            elif content is not None:
                replace_file(backup / f"edited-{number}-{digest(content)[:8]}-{path.name}", content)
        changes = [change for change in restored.values() if change.changes]
        clear_staged(self._changes)
        with staged(changes):
            if ledger.interrupted() != self._restoration:
                ledger.mark_pending(self._restoration)
            install(changes)
        if self._record and self._steps:
            remove_empty(ledger.base / name for name in self._record.folders)
            self._put_back_state(self._record.state, restored)
            self._record.undone.update(dict.fromkeys(self._agents, backups.now()))
            replace_file(backup / backups.RECORD, record_bytes(self._record))
        if backup.exists() and not (self._record and _in_force(self._record)):
            backup.rename(backup.with_name(backup.name + backups.UNDONE))
        ledger.pending.unlink()

    def _put_back_state(self, then: State, restored: Collection[Path]) -> None:
        """Gives these agents their earlier shares. Others may have been applied or undone since."""
        state = self._state
        if state == then:
            return
        for name in state.files | then.files:
            present, earlier = state.files.get(name), then.files.get(name)
            others = _agents_of(present) - self._agents
            is_restored = self._ledger.base / name in restored
            if present and others and not is_restored:
                agents = others | (
                    _agents_of(earlier) & self._agents if present.kind == "file" else set()
                )
                state.files[name] = replace(present, agents=tuple(sorted(agents)))
            elif present or is_restored or self._agents & _agents_of(earlier):
                state.files.pop(name, None)
                if earlier:
                    state.files[name] = earlier
        for agent in self._agents:
            state.artifacts.pop(agent, None)
            if agent in then.artifacts:
                state.artifacts[agent] = then.artifacts[agent]
            state.changed[agent] = backups.now()
        replace_file(self._ledger.file, record_bytes(state))


def _in_force(record: Backup, agents: Collection[str] = ()) -> list[Step]:
    steps = [step for step in record.steps if step.agent not in record.undone]
    return [step for step in steps if step.agent in agents] if agents else steps


def _agents_of(share: Share | None) -> set[str]:
    return set(share.agents) if share else set()
