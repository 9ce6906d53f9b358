"""Installs new artifacts so that no file is ever half written.

Everything is written to a staging folder first, so a full disk changes nothing. Then a journal notes the
digests about to be installed, and renames put them in place. After a crash, the journal is how the next run
tells amac's own files from ones that were edited by hand.
"""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ..model.surface import MANIFEST, Files
from .lock import lock_path
from .manifest import read_artifact_file

JOURNAL = ".amac-journal"
STAGING = ".amac-staging"

# Agent, then file, then the digests that amac may have put there.
Journal = dict[str, dict[str, list[str]]]


def read_journal(out: Path) -> Journal:
    try:
        found = json.loads(read_artifact_file(str(out / JOURNAL)) or b"{}")
        return {agent: {os.path.basename(n): list(shas) for n, shas in files.items()} for agent, files in found.items()}
    except (ValueError, AttributeError, TypeError, RecursionError):
        return {}


def install(
    out: Path, writes: Mapping[str, Files], removals: Mapping[str, Iterable[str]], journal: Journal, lock: bytes | None
) -> None:
    """`writes` and `removals` are by agent. A folder that is only in `removals` goes too, if that empties it."""
    staging, lock_file = out / STAGING, lock_path(out)
    staged_lock = lock_file.with_name(f".{lock_file.name}.new")
    created = [folder for folder in (out, *out.parents) if not folder.exists()]
    try:
        shutil.rmtree(staging, ignore_errors=True)
        if writes:
            staging.mkdir(parents=True)
            for agent, files in writes.items():
                _stage(os.path.join(staging, agent), files)
            (staging / JOURNAL).write_text(json.dumps(journal), encoding="utf-8")
        if lock is not None:
            staged_lock.write_bytes(lock)
        if writes:
            os.replace(staging / JOURNAL, out / JOURNAL)
        for agent in dict.fromkeys([*removals, *writes]):
            _swap(os.path.join(staging, agent), os.path.join(out, agent), writes.get(agent), removals.get(agent, ()))
        if lock is not None:
            os.replace(staged_lock, lock_file)
        (out / JOURNAL).unlink(missing_ok=True)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        with suppress(OSError):
            staged_lock.unlink(missing_ok=True)
            for folder in created:
                folder.rmdir()


def _stage(folder: str, files: Files) -> None:
    os.mkdir(folder)
    for name, data in files.items():
        with open(f"{folder}{os.sep}{name}", "wb") as stream:
            stream.write(data)


def _swap(staged: str, folder: str, files: Files | None, obsolete: Iterable[str]) -> None:
    """The manifest changes last, so that until then it still describes the files that were not replaced."""
    if files and not os.path.lexists(folder):
        os.rename(staged, folder)
        return
    for name in sorted({*obsolete, *(files or ())}, key=lambda name: (name == MANIFEST, name)):
        if files and name in files:
            os.replace(os.path.join(staged, name), os.path.join(folder, name))
        else:
            Path(folder, name).unlink(missing_ok=True)
    if not files:
        with suppress(OSError):
            os.rmdir(folder)
