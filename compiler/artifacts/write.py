"""Installs new artifacts so that no file is ever half written.

Everything is written to a staging folder first, so a full disk changes nothing. Renames then put
it in place. If that is cut short the folder stays, and the manifests in it are how the next run
tells amac's own files from ones that were edited by hand.
"""

import errno
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ..formats.text import shown
from ..model.surface import Files
from .lock import lock_path
from .manifest import MANIFEST, parse_manifest, read_artifact_file

STAGING = ".amac-staging"


def unfinished(out: Path) -> dict[str, Mapping[str, str]]:
    """The agents that an interrupted compile was writing, with the digests still to come."""
    found: dict[str, Mapping[str, str]] = {}
    for folder in (out / STAGING).glob("*"):
        file = str(folder / MANIFEST)
        manifest = parse_manifest(read_artifact_file(file), file)
        found[folder.name] = manifest.files if manifest else {}
    return found


def install(
    out: Path,
    writes: Mapping[str, Files],
    removals: Mapping[str, Iterable[str]],
    lock: bytes | None,
) -> None:
    """Writes and removes each agent's files, then the lock. A folder that this empties goes too."""
    staging, lock_file = out / STAGING, lock_path(out)
    changing = [os.path.join(out, agent) for agent in {*writes, *removals}]
    if changing:
        changing.append(str(out))
    if lock is not None:
        changing.append(str(out.parent))
    _require_writable(sorted(changing))
    staged_lock = lock_file.with_name(f".{lock_file.name}.new")
    new_folders = [folder for folder in (staging, *staging.parents) if not folder.exists()]
    try:
        for agent, files in writes.items():
            _stage(os.path.join(staging, agent), files)
        if lock is not None:
            staged_lock.write_bytes(lock)
    except BaseException:
        staged_lock.unlink(missing_ok=True)
        _remove_new(staging, new_folders)
        raise
    for agent in dict.fromkeys([*removals, *writes]):
        staged, folder = os.path.join(staging, agent), os.path.join(out, agent)
        _swap(staged, folder, writes.get(agent, {}), removals.get(agent, ()))
    if lock is None:
        staged_lock.unlink(missing_ok=True)
    else:
        os.replace(staged_lock, lock_file)
    shutil.rmtree(staging, ignore_errors=True)


def _require_writable(folders: Iterable[str]) -> None:
    """Raises if any folder is read-only, so that no rename is refused after others were made."""
    for folder in folders:
        if not os.access(folder, os.W_OK | os.X_OK) and os.path.lexists(folder):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), shown(folder))


def _remove_new(staging: Path, new_folders: list[Path]) -> None:
    if staging in new_folders:
        shutil.rmtree(staging, ignore_errors=True)
    for folder in new_folders:
        with suppress(OSError):
            folder.rmdir()


def _stage(folder: str, files: Files) -> None:
    try:
        os.makedirs(folder)
    except FileExistsError:
        for left_over in set(os.listdir(folder)).difference(files):
            os.unlink(os.path.join(folder, left_over))
    for name, data in files.items():
        with open(f"{folder}{os.sep}{name}", "wb") as stream:
            stream.write(data)


def _swap(staged: str, folder: str, files: Files, obsolete: Iterable[str]) -> None:
    """Moves the staged files in, the manifest last, so that it describes the old ones till then."""
    if files and not os.path.lexists(folder):
        os.rename(staged, folder)
        return
    for name in sorted({*obsolete, *files}, key=lambda name: (name == MANIFEST, name)):
        if name in files:
            os.replace(os.path.join(staged, name), os.path.join(folder, name))
        else:
            Path(folder, name).unlink(missing_ok=True)
    if not files:
        with suppress(OSError):
            os.rmdir(folder)
