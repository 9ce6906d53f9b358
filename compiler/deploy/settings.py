"""Single settings in a user's own JSON or TOML file: put in, remembered, and taken out again."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from ..formats.text import decode
from ..model import ids
from ..model.findings import BadInput, Finding, Location
from ..model.words import quote
from .entries import Edit, canonical, document_of, edited_file, is_toml, parse_config
from .records import Key, Placed, Share
from .targets import Setting


def with_settings(
    data: bytes | None, file: str, share: Share, wanted: Sequence[Setting]
) -> tuple[bytes | None, Share]:
    """The file with these settings and without amac's earlier ones, and the share that says so.

    A setting that the user had already stays theirs.
    """
    if not wanted and not share.settings:
        return data, share
    old = document_of(decode(data or b"", file), file, share)
    if not isinstance(old, dict):
        raise _wrong_shape("the file", "an object", file)
    new = copy.deepcopy(old)
    placed = []
    for earlier in share.settings:
        if any(_is_same(earlier, setting) for setting in wanted) and _holds(new, earlier):
            placed.append(earlier)
        else:
            _take_out(new, earlier)
    made_keys = set(share.made_keys)
    for setting in wanted:
        if not _holds(new, setting):
            placed.append(_put_in(new, setting, made_keys, file))
    for key in sorted(made_keys, key=len, reverse=True):
        if _at(new, key) in ({}, []):
            del _at(new, key[:-1])[key[-1]]
    still_there = sorted(key for key in made_keys if _at(new, key) is not None)
    share = replace(share, settings=tuple(placed), made_keys=tuple(still_there))
    edits = list(_differences(old, new, (), by_item=not is_toml(file)))
    if not edits:
        return data, share
    return edited_file(data, file, share, edits, new), share


def without_keys(data: bytes | None, file: str, keys: Sequence[Key]) -> bytes | None:
    """The file without some of the user's own members."""
    if not keys or data is None:
        return data
    document = parse_config(data, file, comments=True)
    for key in keys:
        del _at(document, key[:-1])[key[-1]]
    edits = [Edit(path=key, value=None) for key in keys]
    return edited_file(data, file, share=None, edits=edits, expected=document)


def _at(document: Any, key: Key) -> Any:
    for part in key:
        if not isinstance(document, dict):
            return None
        document = document.get(part)
    return document


def _is_same(one: Placed, other: Setting) -> bool:
    return one.key == other.key and canonical(one.value) == canonical(other.value)


def _holds(document: Any, setting: Setting | Placed) -> bool:
    present = _at(document, setting.key)
    if setting.is_item:
        return isinstance(present, list) and canonical(setting.value) in map(canonical, present)
    return canonical(present) == canonical(setting.value)


def _take_out(document: Any, placed: Placed) -> None:
    """A value that the user has changed since is theirs now."""
    if not _holds(document, placed):
        return
    parent, last = _at(document, placed.key[:-1]), placed.key[-1]
    if placed.is_item:
        del parent[last][list(map(canonical, parent[last])).index(canonical(placed.value))]
    elif placed.replaced is None:
        del parent[last]
    else:
        parent[last] = placed.replaced


def _put_in(document: Any, setting: Setting, made_keys: set[Key], file: str) -> Placed:
    *outer, last = setting.key
    for depth, part in enumerate(outer, 1):
        if part not in document:
            document[part] = {}
            made_keys.add(setting.key[:depth])
        document = document[part]
        if not isinstance(document, dict):
            raise _wrong_shape(quote(".".join(outer[:depth])), "a mapping", file)
    placed = Placed(key=setting.key, value=setting.value, is_item=setting.is_item)
    if not setting.is_item:
        placed = replace(placed, replaced=document.get(last))
        document[last] = setting.value
        return placed
    if last not in document:
        document[last] = []
        made_keys.add(setting.key)
    if not isinstance(document[last], list):
        raise _wrong_shape(quote(".".join(setting.key)), "a list", file)
    document[last].append(setting.value)
    return placed


def _differences(old: Any, new: Any, path: Key, by_item: bool) -> Iterator[Edit]:
    """The smallest edits, so that the text around them stays."""
    if canonical(old) == canonical(new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**new, **old}:
            yield from _differences(old.get(key), new.get(key), (*path, key), by_item)
    elif isinstance(old, list) and isinstance(new, list) and by_item:
        kept = 0
        for item in old:
            if kept < len(new) and canonical(item) == canonical(new[kept]):
                kept += 1
            else:
                yield Edit(path=(*path, kept), value=None)
        for position in range(kept, len(new)):
            yield Edit(path=(*path, position), value=new[position])
    else:
        yield Edit(path=path, value=new)


def _wrong_shape(what: str, shape: str, file: str) -> BadInput:
    message = f"{what} must be {shape}, for amac to add its settings"
    help = "correct it, then run the command again"
    return BadInput(Finding(rule=ids.SCHEMA, message=message, at=Location(file, 1), help=help))
