"""The receipt: a committed file that says which values and items in a body's files are amac's.

The ledger stays on one machine, whatever is checked out. The receipt travels with the files, so
it is believed over the ledger. It lists no entries, which a clone knows by their names.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..model.setting import Key, Setting
from .records import FilePath, Share, read_record


def read_receipt(path: Path) -> dict[Path, Share]:
    """The share of each file that it lists. No agent is named in them."""
    shares = read_record(path, dict[FilePath, Share], _as_shares) or {}
    return {path.parent / name: replace(share, receipt=str(path)) for name, share in shares.items()}


def as_received(share: Share, received: Share | None) -> Share:
    """The ledger's share of a file, with the values and items that the receipt has for it."""
    received = received or Share(agents=())
    return replace(
        share,
        settings=(*received.settings, *share.entries),
        replaced=received.replaced,
        made_keys=(*received.made_keys, *_keys_around(share.entries, share.made_keys)),
        is_new_file=share.is_new_file or received.is_new_file,
        receipt=received.receipt or share.receipt,
    )


def receipt_bytes(path: Path, shares: Mapping[Path, Share]) -> bytes | None:
    """None if no value or item is amac's."""
    files = {}
    for file, share in shares.items():
        if settings := [each for each in share.settings if each.kind != "entry"]:
            files[file.relative_to(path.parent).as_posix()] = {
                "settings": [_listed(each, share) for each in settings],
                "made_keys": _keys_around(settings, share.made_keys),
                "is_new_file": share.is_new_file,
            }
    if not files:
        return None
    receipt = {"format_version": 1, "files": files}
    return (json.dumps(receipt, indent=2, sort_keys=True, default=str) + "\n").encode()


def listed_settings(file: str, listed: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """A share's `settings` and `replaced` as JSON, from the list that a receipt has."""
    settings, replaced = [], []
    for each in listed:
        kind = "item" if each.get("is_item") else "value"
        setting = {"file": file, "key": each["key"], "value": each["value"], "kind": kind}
        settings.append(setting)
        if each.get("replaced") is not None:
            replaced.append(setting | {"value": each["replaced"]})
    return {"settings": settings, "replaced": replaced}


def _as_shares(receipt: Any) -> dict[str, Any]:
    if receipt["format_version"] != 1:
        raise ValueError("a later format")
    return {
        name: {**listed, **listed_settings(name, listed["settings"]), "agents": []}
        for name, listed in receipt["files"].items()
    }


def _listed(setting: Setting, share: Share) -> dict[str, Any]:
    listed = {"key": setting.key, "value": setting.value}
    if setting.kind == "item":
        listed["is_item"] = True
    for own in share.replaced:
        if own.key == setting.key:
            listed["replaced"] = own.value
    return listed


def _keys_around(settings: list[Setting], keys: Iterable[Key]) -> list[Key]:
    """Those of the keys that lead to one of the settings."""
    return [key for key in keys if any(each.key[: len(key)] == key for each in settings)]
