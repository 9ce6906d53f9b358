"""Brings the entries of one agentmemory store into another. Neither loses any."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from ..artifacts.manifest import digest
from ..formats.json_file import parse_json
from ..formats.text import decode, read_if_present, shown
from ..model import ids
from ..model.findings import BadInput, Finding, Location

# The entries of each scope, such as `mem:memories`, by id.
Entries = dict[str, dict[str, Any]]
_MAX_BYTES = 1 << 28


class Merge(NamedTuple):
    content: bytes
    added: int
    already_there: int


def read_store(path: Path) -> Entries:
    """Reads a store. Its lines are private, so none is shown in an error."""
    file = shown(path)
    text = decode(read_if_present(path, _MAX_BYTES) or b"", file)
    try:
        store = parse_json(text if text.strip() else "{}", file).data
    except BadInput as error:
        raise BadInput(*(finding.without_source() for finding in error.findings)) from None
    if not isinstance(store, dict) or not all(isinstance(each, dict) for each in store.values()):
        message = "this is not an agentmemory store, which holds entries by scope and id"
        help = "check that this is the right file"
        raise BadInput(Finding(rule=ids.STORE, message=message, at=Location(file, 1), help=help))
    return store


def merged(own: Entries, incoming: Entries) -> Merge:
    store = {scope: dict(entries) for scope, entries in own.items()}
    added = already_there = 0
    for scope, entries in incoming.items():
        held = store.setdefault(scope, {})
        for key, entry in entries.items():
            if held.get(key, entry) != entry:
                key, entry = _under_a_new_id(key, entry)
            if key in held:
                already_there += 1
            else:
                held[key] = entry
                added += 1
    return Merge(content=store_bytes(store), added=added, already_there=already_there)


def store_bytes(store: Entries) -> bytes:
    """The server returns matches in the file's order, and the skills expect the oldest first."""
    ordered = {scope: dict(sorted(held.items(), key=_created)) for scope, held in store.items()}
    return json.dumps(ordered, ensure_ascii=False).encode(errors="backslashreplace")


def _under_a_new_id(key: str, entry: Any) -> tuple[str, Any]:
    """Gives a clashing entry an id made from its content, so that a second import adds no copy."""
    new_key = f"{key}_{digest(json.dumps(entry, sort_keys=True).encode())[:8]}"
    if isinstance(entry, dict) and "id" in entry:
        entry = {**entry, "id": new_key}
    return new_key, entry


def _created(item: tuple[str, Any]) -> str:
    _, entry = item
    return str(entry.get("createdAt", "")) if isinstance(entry, dict) else ""
