"""Works out the change to a file in which amac has settings."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from ..formats.text import read_if_present, shown
from ..model.setting import Setting
from ..model.words import listing
from .changes import FileChange
from .layout import Body
from .receipt import read_receipt
from .records import Share
from .settings import doubtful_settings, entries_now, is_successor, with_settings
from .targets import SettingsFile, Target


def merged_by_file(targets: Iterable[Target]) -> list[Target]:
    """The targets, with one `SettingsFile` for each real file."""
    merged: dict[object, Target] = {}
    for number, target in enumerate(targets):
        if not isinstance(target, SettingsFile):
            merged[number] = target
            continue
        path = os.path.realpath(target.path)
        first = merged.get(path)
        if isinstance(first, SettingsFile):
            target = first._replace(settings=_joined([*first.settings, *target.settings]))
        merged[path] = target
    return list(merged.values())


def _joined(settings: Iterable[Setting]) -> list[Setting]:
    """Makes one entry of those that two hosts want at the same key. The first one's fields win."""
    joined: dict[object, Setting] = {}
    for setting in settings:
        is_entry = setting.kind == "entry" and setting.value is not None
        place = setting.key if is_entry else setting
        if is_entry and place in joined:
            fields = {name: each for name, each in joined[place].value.items() if each is not None}
            setting = dataclasses.replace(setting, value=setting.value | fields)
        joined[place] = setting
    return list(joined.values())


def received_shares(body: Body, receipt: Path) -> dict[Path, Share]:
    """What the receipt lists in the body. A file behind a link is not the one that it meant."""
    listed = read_receipt(receipt).items()
    return {path: share for path, share in listed if body.holds(path) and path.resolve() == path}


def settings_change(path: Path, earlier: Share, wanted: Sequence[Setting]) -> FileChange:
    """The file with the wanted settings in place of amac's earlier ones.

    With no receipt to go by, a setting that may be the user's own stays, and a note names it.
    """
    file, old = shown(path), read_if_present(path)
    doubtful = [] if earlier.receipt else doubtful_settings(old, file, earlier)
    left = [each for each in doubtful if not any(is_successor(new, each) for new in wanted)]
    known = tuple(each for each in earlier.settings if each not in left)
    new, share = with_settings(old, file, replace(earlier, settings=known, receipt=""), wanted)
    notes = []
    if left:
        names = [str(each.value) if each.kind == "item" else ".".join(each.key) for each in left]
        cause = "it has changed since the last apply, so amac cannot tell what is yours"
        notes.append(f"{file} keeps {listing(names)}, which the policy does not ask for: {cause}")
    if names := _overwritten_entries(old, new, file, earlier, share):
        notes.append(f"{file} had its own {listing(names)}, which only the backup has now")
    return FileChange(path, old, new, share if share.settings else None, notes=tuple(notes))


def _overwritten_entries(
    old: bytes | None, new: bytes | None, file: str, earlier: Share, share: Share
) -> list[str]:
    """The names of the entries that change, and were not amac's before."""
    owned = {each.key for each in earlier.entries}
    names = []
    for entry in share.entries:
        if old and new and entry.key not in owned:
            alone = replace(share, settings=(entry,))
            if entries_now(old, file, alone) not in ([None], entries_now(new, file, alone)):
                names.append(entry.key[-1])
    return names
