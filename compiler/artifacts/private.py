"""The `.amac` folder: files that are one user's own, and never checked in."""

import os
from contextlib import suppress
from pathlib import Path

from ..model.server import Server

STATE = ".amac"
# How agentmemory is told where its store is.
STORE_VARIABLE = "STANDALONE_PERSIST_PATH"


def gateway_log(agent: str) -> str:
    return f"{STATE}/logs/{agent}.jsonl"


def private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    ignore = folder / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:
        ignore.write_text("*\n", encoding="utf-8")


def prepare_store(root: Path, store: str, server: Server | None = None) -> Path:
    """Creates the folder for a private store, which only its owner can read.

    It creates agentmemory's file too, which that server would make readable by all.
    """
    path = root / store
    private_folder(root / STATE)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if server and server.get("env", {}).get(STORE_VARIABLE) == store:
        with suppress(FileExistsError), open(path, "xb", opener=_for_owner_only) as new:
            new.write(b"{}")
    return path


def _for_owner_only(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
