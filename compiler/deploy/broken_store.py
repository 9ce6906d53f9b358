"""Keeps a copy of a memory store that agentmemory cannot read, and would take for an empty one."""

import hashlib
import json
import os
from pathlib import Path

from ..artifacts.single_file import stage


def is_broken(content: bytes) -> bool:
    """Whether agentmemory would lose what is in it. As in Node, a BOM and `NaN` are not JSON."""
    try:
        store = json.loads(content.decode(errors="replace").strip() or "{}", parse_constant=int)
    except (ValueError, RecursionError):
        return True
    return not isinstance(store, dict) or not all(isinstance(each, dict) for each in store.values())


def back_up_if_broken(store: Path) -> Path | None:
    """Returns the copy, which lies beside the store. The same content has one copy."""
    if not store.is_file() or not is_broken(content := store.read_bytes()):
        return None
    copy = store.with_name(f"{store.name}.broken-{hashlib.sha256(content).hexdigest()[:12]}")
    os.replace(stage(copy, content, mode=0o600), copy)
    return copy
