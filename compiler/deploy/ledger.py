"""What `apply` has written, and how to take it back.

An apply is a numbered backup folder, with the old content of every file that it touches. A `pending` file names
that folder for as long as the bodies may be half changed; whoever finds one restores the backup first. Undoing
is the same restoration, asked for on purpose.
"""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from ..load.text import read_if_present, shown
from ..model.findings import BadInput, Finding, Location
from ..store.manifest import digest
from ..store.private import STATE, private_folder
from ..store.single_file import replace_file, stage, staged_name
from .plan import Target, share_digest
from .records import Journal, Share, State, Step, read_record, record_bytes


class Ledger:
    def __init__(self, base: Path) -> None:
        self._base = Path(os.path.realpath(base))
        self.folder = self._base / STATE
        self._applied, self._pending = self.folder / "applied.json", self.folder / "pending"
        self._backups = self.folder / "backups"
        for path in (self.folder, self._backups):
            if not Path(os.path.realpath(path)).is_relative_to(self._base):
                message = "a symbolic link leads amac's own folder out of the base"
                raise BadInput(Finding("symlink", message, Location(shown(path)), "replace the link"))

    def _name(self, path: Path) -> str:
        """Relative where it can be, so that the base may be mounted elsewhere next time."""
        return path.relative_to(self._base).as_posix() if path.is_relative_to(self._base) else str(path)

    def state(self) -> State:
        return read_record(self._applied, State) or State(1, {}, {})

    def shares(self) -> dict[Path, Share]:
        return {self._base / name: share for name, share in self.state().files.items()}

    def interrupted(self) -> Path | None:
        name = read_if_present(self._pending)
        return None if name is None else self._backups / (name.decode() if name.isdigit() else "unknown")

    def newest(self) -> Path | None:
        done = [path.parent for path in self._backups.glob("*/journal.json") if path.parent.name.isdigit()]
        return max(done, key=lambda folder: int(folder.name), default=None)

    def steps(self, backup: Path) -> list[tuple[Path, Step]]:
        journal = read_record(backup / "journal.json", Journal)
        steps = [(self._base / step.path, step) for step in journal.steps] if journal else []
        # Paths were recorded with every link resolved.
        for path in (path for path, _ in steps if Path(os.path.realpath(path)) != path):
            message = "a symbolic link has appeared on the way to this file since it was applied"
            raise BadInput(Finding("symlink", message, Location(shown(path)), "replace the link"))
        return steps

    def edited_since(self, backup: Path) -> list[Path]:
        """Files that are neither as that apply found them nor as it left them."""
        edited = []
        for path, step in self.steps(backup):
            now = read_if_present(path)
            if (
                now is not None
                and digest(now) != step.new
                and not (step.old and now == (backup / step.old).read_bytes())
            ):
                edited.append(path)
        return edited

    def commit(self, targets: Mapping[str, Sequence[Target]], artifacts: Mapping[str, str]) -> Path | None:
        """Writes every agent's targets, or none. Returns the backup, if any file changed."""
        before = self.state()
        after = State(1, dict(before.files), {**before.artifacts, **artifacts})
        changes = {}
        for agent, target in ((agent, target) for agent, each in targets.items() for target in each):
            name = self._name(target.path)
            if target.share and target.new is not None:
                after.files[name] = replace(target.share, applied=share_digest(target.share, target.new, name))
            else:
                after.files.pop(name, None)
            if target.changes:
                changes[target.path] = (agent, target)
        private_folder(self.folder)
        if not changes:
            replace_file(self._applied, record_bytes(after))
            return None
        backup = self._back_up(changes.values(), before)
        try:
            self._install([target for _, target in changes.values()])
            replace_file(self._applied, record_bytes(after))
            self._pending.unlink()
        except BaseException:
            # If this fails too, as on a full disk, `pending` stays and the next run does it.
            with suppress(OSError):
                self.restore(backup)
            raise
        return backup

    def _back_up(self, changes: Iterable[tuple[str, Target]], state: State) -> Path:
        names = [path.name.partition("-")[0] for path in self._backups.glob("*")]
        backup = self._backups / f"{max(map(int, filter(str.isdecimal, names)), default=0) + 1:04}"
        steps, folders = [], set()
        try:
            backup.mkdir(parents=True)
            for number, (agent, target) in enumerate(changes):
                old = mode = None
                if target.old is not None:
                    old, mode = f"{number}-{target.path.name}", target.path.stat().st_mode & 0o7777
                    replace_file(backup / old, target.old)
                new = None if target.new is None else digest(target.new)
                steps.append(Step(self._name(target.path), agent, old, new, mode))
                folders |= {self._name(parent) for parent in target.path.parents if not parent.exists()}
            # `pending` comes first: a backup with a journal and no `pending` would pass for a finished apply.
            replace_file(self._pending, backup.name.encode())
            journal = Journal(1, steps, sorted(folders, reverse=True), state)
            replace_file(backup / "journal.json", record_bytes(journal))
        except BaseException:
            shutil.rmtree(backup, ignore_errors=True)
            self._pending.unlink(missing_ok=True)
            raise
        return backup

    def _install(self, targets: Sequence[Target]) -> None:
        """Every file is staged before any is replaced, so that running out of room changes nothing."""
        for target in targets:
            if target.new is not None:
                target.path.parent.mkdir(parents=True, exist_ok=True)
                stage(target.path, target.new, target.mode)
        for target in targets:
            if target.new is None:
                target.path.unlink(missing_ok=True)
            else:
                os.replace(staged_name(target.path), target.path)

    def restore(self, backup: Path) -> None:
        """Can be run again if it is interrupted. What was edited since is kept in the backup."""
        journal, steps = read_record(backup / "journal.json", Journal), self.steps(backup)
        if self.interrupted() != backup:
            replace_file(self._pending, backup.name.encode())
        if journal:
            for number, path in enumerate(self.edited_since(backup)):
                content = path.read_bytes()
                replace_file(backup / f"edited-{number}-{digest(content)[:8]}-{path.name}", content)
            targets = []
            for path, step in steps:
                staged_name(path).unlink(missing_ok=True)
                old = (backup / step.old).read_bytes() if step.old else None
                targets.append(Target(path, read_if_present(path), old, None, step.mode))
            self._install([target for target in targets if target.changes])
            for name in journal.folders:
                with suppress(OSError):
                    (self._base / name).rmdir()
            if self.state() != journal.state:
                replace_file(self._applied, record_bytes(journal.state))
        if backup.exists():
            backup.rename(backup.with_name(f"{backup.name}-undone"))
        self._pending.unlink()
