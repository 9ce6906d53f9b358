"""Folders and files that are one user's own, and never checked in."""

import os
from contextlib import suppress
from pathlib import Path


def private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n", encoding="utf-8")


def prepare_store(root: Path, store: str, empty: bytes | None = None) -> Path:
    """Makes room for an agent's store. With `empty`, also the file, so that the server does not choose its mode."""
    path = root / store
    private_folder(root / Path(store).parts[0])
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if empty is not None:
        with (
            suppress(FileExistsError),
            open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as new,
        ):
            new.write(empty)
    return path
