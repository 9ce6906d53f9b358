"""The numbered backup folders, each with the old content of every file that one apply changed."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .migrate import migrated_backup
from .records import Backup, read_record

RECORD = "journal.json"
UNDONE = "-undone"


class Period(NamedTuple):
    """When an apply was in force for one agent, in milliseconds since the epoch."""

    start: int
    end: int | None
    mode: str | None

    def is_in_force(self, moment: int) -> bool:
        return self.start <= moment and (self.end is None or moment < self.end)


def now() -> int:
    return time.time_ns() // 1_000_000


def read_backup(folder: Path) -> Backup | None:
    """The backup's record, or None if the apply was interrupted before it changed anything."""
    file = folder / RECORD
    return read_record(file, Backup, partial(migrated_backup, file))


def numbered(backups: Path) -> list[Path]:
    """Every backup folder, the oldest first, undone ones included."""
    folders = [each for each in backups.glob("*") if each.name.partition("-")[0].isdecimal()]
    return sorted(folders, key=number_of)


def number_of(folder: Path) -> int:
    return int(folder.name.partition("-")[0])


def finished(backups: Path) -> Iterator[tuple[Path, Backup]]:
    """Each backup with its record, the newest first. Skips one undone at an unknown time."""
    for folder in reversed(numbered(backups)):
        record = read_backup(folder)
        if record and (record.undone or not folder.name.endswith(UNDONE)):
            yield folder, record


def periods(backups: Path) -> dict[str, list[Period]]:
    """When each apply was in force for each agent, the newest first."""
    found: dict[str, list[Period]] = {}
    for _, record in finished(backups):
        for agent in {step.agent for step in record.steps}:
            period = Period(
                start=record.time, end=record.undone.get(agent), mode=record.modes.get(agent)
            )
            found.setdefault(agent, []).append(period)
    return found
