"""Puts amac's settings into a user's own JSON or TOML file, and takes them out again."""

import copy
import dataclasses
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from ..formats.config import CORRECT_IT, parse_config
from ..formats.config_edit import edited_config
from ..model import ids
from ..model.findings import BadInput, Finding, Location
from ..model.setting import Key, Setting, canonical
from ..model.words import quote
from .records import Share


def with_settings(
    data: bytes | None, file: str, earlier: Share, wanted: Sequence[Setting]
) -> tuple[bytes | None, Share]:
    """The file with the wanted settings in place of amac's earlier ones, and amac's new share.

    A value or an item that the user had already stays theirs. A file that amac made goes once
    it is empty.
    """
    old = parse_config(data, file, comments=True)
    if not isinstance(old, dict):
        raise _wrong_shape("the file", "an object", file)
    config = _Config(copy.deepcopy(old), file, earlier)
    for setting in earlier.settings:
        config.renew(setting, wanted)
    for setting in wanted:
        config.put_in(setting)
    config.drop_emptied_keys()

    owned_keys = {each.key for each in config.owned}
    share = replace(
        earlier,
        settings=tuple(config.owned),
        replaced=tuple(each for each in config.replaced.values() if each.key in owned_keys),
        made_keys=tuple(sorted(config.made_keys)),
        is_new_file=earlier.is_new_file or data is None,
    )
    new = edited_config(data, file, old, config.data)
    if share.is_new_file and new != data and (new or b"").strip() in (b"", b"{}"):
        return None, share
    return new, share


def doubtful_settings(data: bytes | None, file: str, share: Share) -> list[Setting]:
    """amac's values and items, if the file has lost another of its settings.

    They may then be the user's own: that is how the file looks on another branch.
    """
    document = parse_config(data, file, comments=True)
    plain = [each for each in share.settings if each.kind != "entry"]
    lost_a_key = any(_at(document, each.key) is None for each in share.settings)
    lost_an_item = any(each.kind == "item" and not _holds(document, each) for each in plain)
    return [each for each in plain if _holds(document, each)] if lost_a_key or lost_an_item else []


def entries_now(data: bytes, file: str, share: Share) -> list[Any]:
    """What the file has for each of amac's entries, without the fields that are the user's."""
    document = parse_config(data, file, comments=True)
    found = []
    for entry in sorted(share.entries, key=lambda each: each.key):
        present = _at(document, entry.key)
        if isinstance(present, dict):
            present = {field: present[field] for field in entry.value if field in present}
        found.append(present)
    return found


class _Config:
    """A file's data as it is being changed, and what is amac's in it."""

    def __init__(self, data: dict[str, Any], file: str, earlier: Share) -> None:
        self.data, self._file = data, file
        self.owned: list[Setting] = []
        self.replaced = {each.key: each for each in earlier.replaced}
        self.made_keys = set(earlier.made_keys)

    def renew(self, earlier: Setting, wanted: Sequence[Setting]) -> None:
        """Keeps one of amac's settings if it is still wanted, and otherwise takes it out."""
        successors = [each for each in wanted if is_successor(each, earlier)]
        present = _at(self.data, earlier.key)
        if earlier.kind == "entry":
            if successors and isinstance(present, dict):
                for field in earlier.value.keys() - successors[0].value.keys():
                    present.pop(field, None)
            else:
                self._remove(earlier.key)
        elif not _holds(self.data, earlier):
            # The user has changed it, so it is theirs now.
            self.replaced.pop(earlier.key, None)
        elif successors:
            self.owned.append(earlier)
        elif earlier.kind == "item":
            del present[list(map(canonical, present)).index(canonical(earlier.value))]
        elif own := self.replaced.pop(earlier.key, None):
            self._parent_of(own.key)[own.key[-1]] = own.value
        else:
            self._remove(earlier.key)

    def put_in(self, setting: Setting) -> None:
        if setting.value is None:
            self._remove(setting.key)
            if setting.kind == "entry" and setting.key[:-1]:
                self.made_keys.add(setting.key[:-1])
            return
        if setting.kind != "entry" and _holds(self.data, setting):
            return
        parent, name = self._parent_of(setting.key), setting.key[-1]
        if setting.kind == "entry":
            parent[name] = _with_fields(parent.get(name), setting.value)
        elif setting.kind == "item":
            self._container(parent, setting.key, list).append(setting.value)
        else:
            if parent.get(name) is not None:
                self.replaced[setting.key] = dataclasses.replace(setting, value=parent[name])
            parent[name] = copy.deepcopy(setting.value)
        self.owned.append(setting)

    def drop_emptied_keys(self) -> None:
        """Removes the mappings and lists that amac made, once nothing is left in them."""
        for key in sorted(self.made_keys, key=len, reverse=True):
            if _at(self.data, key) in ({}, [], None):
                self._remove(key)
                self.made_keys.remove(key)

    def _remove(self, key: Key) -> None:
        parent = _at(self.data, key[:-1])
        if isinstance(parent, dict):
            parent.pop(key[-1], None)

    def _parent_of(self, key: Key) -> dict[str, Any]:
        parent = self.data
        for depth in range(1, len(key)):
            parent = self._container(parent, key[:depth], dict)
        return parent

    def _container(self, parent: dict[str, Any], key: Key, shape: type) -> Any:
        """The mapping or list at a key, which is made if it is missing."""
        if key[-1] not in parent:
            parent[key[-1]] = shape()
            self.made_keys.add(key)
        if not isinstance(parent[key[-1]], shape):
            words = "a list" if shape is list else "a mapping"
            raise _wrong_shape(quote(".".join(key)), words, self._file)
        return parent[key[-1]]


def is_successor(wanted: Setting, earlier: Setting) -> bool:
    """Whether it is the same value or item again, or the same entry with whatever fields."""
    if (wanted.key, wanted.kind) != (earlier.key, earlier.kind) or wanted.value is None:
        return False
    return wanted.kind == "entry" or wanted.text == earlier.text


def _with_fields(entry: Any, fields: dict[str, Any]) -> dict[str, Any]:
    merged = entry | fields if isinstance(entry, dict) else fields
    absent = {name for name, value in fields.items() if value is None}
    return {name: value for name, value in merged.items() if name not in absent}


def _at(document: Any, key: Key) -> Any:
    for part in key:
        if not isinstance(document, dict):
            return None
        document = document.get(part)
    return document


def _holds(document: Any, setting: Setting) -> bool:
    present = _at(document, setting.key)
    if setting.kind == "item":
        return isinstance(present, list) and any(_is_same(each, setting) for each in present)
    return _is_same(present, setting)


def _is_same(value: Any, setting: Setting) -> bool:
    return value == setting.value if isinstance(value, str) else canonical(value) == setting.text


def _wrong_shape(what: str, shape: str, file: str) -> BadInput:
    message = f"{what} must be {shape}, for amac to add its settings"
    at = Location(file, 1)
    return BadInput(Finding(rule=ids.SCHEMA, message=message, at=at, help=CORRECT_IT))
