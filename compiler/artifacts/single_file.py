"""Writes one file whole or not at all."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..formats.text import shown
from ..model.findings import CannotRun
from ..model.words import quote

Content = bytes | Iterable[bytes]


def staged_name(path: Path) -> Path:
    return path.with_name(f".{path.name}.amac-new")


def stage(path: Path, data: Content, mode: int | None = None, staged: Path | None = None) -> Path:
    """Writes the new content to `staged`, or beside the file, with the file's mode and owner."""
    if isinstance(data, bytes):
        data = [data]
    staged = staged or staged_name(path)
    staged.unlink(missing_ok=True)
    try:
        with open(staged, "xb") as stream:
            if path.exists():
                shutil.copymode(path, staged)
                with suppress(PermissionError, AttributeError):
                    os.chown(staged, path.stat().st_uid, path.stat().st_gid)
            elif mode is not None:
                staged.chmod(mode)
            stream.writelines(data)
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        staged.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
    return staged


def replace_file(path: Path, data: Content) -> None:
    target = Path(os.path.realpath(path))
    staged = stage(target, data)
    try:
        os.replace(staged, target)
    finally:
        staged.unlink(missing_ok=True)


def refuse_existing(path: Path, help: str) -> None:
    if os.path.lexists(path):
        raise CannotRun(f"{quote(shown(path))} exists, and is never overwritten", help)


def create_file(path: Path, data: Content, help: str) -> None:
    refuse_existing(path, help)
    replace_file(path, data)
