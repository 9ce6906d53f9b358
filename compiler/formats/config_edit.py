"""Changes the data in a JSON or TOML file, and keeps the rest of its text as the user wrote it."""

import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..model import ids
from ..model.findings import BadInput, Finding, Location
from ..model.setting import canonical
from ..model.words import quote
from .config import is_toml, parse_config
from .text import decode, saved_like

_ABSENT = object()


class _Edit(NamedTuple):
    """A number in the path is a place in a list."""

    path: tuple[Any, ...]
    value: Any


def edited_config(data: bytes | None, file: str, old: Any, new: Any) -> bytes | None:
    """The file, which holds the data `old`, with the fewest edits that make it hold `new`."""
    edits = list(_differences(old, new, (), by_item=not is_toml(file)))
    if not edits:
        return data
    text = _edited(decode(data or b"", file).replace("\r\n", "\n"), edits, file)
    if text is None or not _holds_exactly(text, file, new):
        key = quote(edits[0].path[0])
        message = f"amac cannot change its part of {key} and leave the rest as it is"
        help = f"write each entry of {key} in a block of its own, then apply again"
        raise BadInput(Finding(rule=ids.SYNTAX, message=message, at=Location(file), help=help))
    return saved_like(data or b"", text.encode(errors="backslashreplace"))


def _differences(old: Any, new: Any, path: tuple[Any, ...], by_item: bool) -> Iterator[_Edit]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in new | old:
            before, after = old.get(key, _ABSENT), new.get(key, _ABSENT)
            yield from _differences(before, after, (*path, key), by_item)
    elif isinstance(old, list) and isinstance(new, list) and by_item:
        kept = 0
        for item in old:
            if kept < len(new) and canonical(item) == canonical(new[kept]):
                kept += 1
            else:
                yield _Edit(path=(*path, kept), value=_ABSENT)
        for position in range(kept, len(new)):
            yield _Edit(path=(*path, position), value=new[position])
    elif canonical(old) != canonical(new):
        yield _Edit(path=path, value=new)


def _edited(text: str, edits: list[_Edit], file: str) -> str | None:
    """None if the editor cannot deal with the way in which the file is laid out."""
    if is_toml(file):
        from .toml_edit import with_member, without_member
    else:
        from .json_edit import with_member, without_member
    try:
        for path, value in edits:
            if value is _ABSENT:
                text = without_member(text, path)
            else:
                text = with_member(text, path, value)
    except (ValueError, LookupError):
        return None
    return text


def _holds_exactly(text: str, file: str, expected: dict[str, Any]) -> bool:
    """Parses the new text afresh, TOML with another parser than the one that wrote it."""
    try:
        if is_toml(file):
            return canonical(_filled(tomllib.loads(text))) == canonical(_filled(expected))
        found = parse_config(text.encode(errors="backslashreplace"), file, comments=True)
    except (BadInput, ValueError):
        return False
    return canonical(found) == canonical(expected)


def _filled(table: dict[str, Any]) -> dict[str, Any]:
    """Drops empty tables. In TOML, one with no header of its own goes with its last key."""
    inner = {key: _filled(each) if isinstance(each, dict) else each for key, each in table.items()}
    return {key: value for key, value in inner.items() if value != {}}
