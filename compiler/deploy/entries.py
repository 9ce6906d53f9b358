"""Named entries in a user's own JSON or TOML file. All else in the file is theirs, and stays."""

import json
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..formats.json_file import comments_blanked, parse_json, without_comments
from ..formats.text import decode, saved_like
from ..model import ids
from ..model.findings import BadInput, Finding, Location
from ..model.words import quote
from .records import Share

_CORRECT_IT = "correct it, then run the command again"


class Edit(NamedTuple):
    """A value of None removes what is there. A number in the path is a place in a list."""

    path: tuple[Any, ...]
    value: Any


def parse_config(data: bytes | None, file: str, comments: bool = False) -> Any:
    """Plain data. A config can hold keys, so its lines are never shown in an error."""
    text = decode(data or b"", file)
    if comments and not is_toml(file):
        text = without_comments(text)
    return _parse(text, file)


def parse_strictly(data: bytes | None, file: str, comments: bool) -> Any:
    """As a host does that may allow comments, and allows no trailing comma."""
    return document_of(decode(data or b"", file), file, Share(agent="", comments=comments))


def is_toml(file: str) -> bool:
    return file.endswith(".toml")


def _parse(text: str, file: str) -> Any:
    if is_toml(file):
        return _parse_toml(text, file)
    if not text.strip():
        return {}
    problems: list[Finding] = []
    try:
        value = parse_json(text, file, repeats=problems).data
    except BadInput as error:
        problems += error.findings
    if problems:
        raise BadInput(*(problem.without_source() for problem in problems))
    return value


def _parse_toml(text: str, file: str) -> Any:
    import tomlkit

    try:
        return tomlkit.parse(text).unwrap()
    except (tomlkit.exceptions.TOMLKitError, RecursionError) as error:
        at = Location(file=file, line=getattr(error, "line", None))
        finding = Finding(rule=ids.SYNTAX, message="not valid TOML", at=at, help=_CORRECT_IT)
        raise BadInput(finding) from None


def section_of(document: Any, key: str, file: str) -> dict[str, Any]:
    if not isinstance(document, dict) or not isinstance(document.get(key, {}), dict):
        message = f"the file must be an object, and {quote(key)} in it a mapping"
        at = Location(file=file, line=1)
        raise BadInput(Finding(rule=ids.SCHEMA, message=message, at=at, help=_CORRECT_IT))
    return dict(document.get(key, {}))


def document_of(text: str, file: str, share: Share) -> Any:
    if share.comments and not is_toml(file):
        text = comments_blanked(text)
    return _parse(text, file)


def has_section(data: bytes, file: str, share: Share) -> bool:
    document = document_of(decode(data, file), file, share)
    return isinstance(document, dict) and share.key in document


def amacs_entries(data: bytes, file: str, share: Share) -> list[Any]:
    """The share's entries, without the fields that are the user's to set."""
    section = section_of(document_of(decode(data, file), file, share), share.key, file)
    entries = []
    for name in share.names:
        entry = section.get(name)
        if share.fields and isinstance(entry, dict):
            entry = {field: entry[field] for field in share.fields if field in entry}
        entries.append(entry)
    return entries


def with_entries(
    data: bytes | None, file: str, share: Share, entries: Mapping[str, Any], drop: Collection[str]
) -> bytes | None:
    """None if nothing is left of a file that amac made."""
    if not entries and not drop:
        return data
    document = document_of(decode(data or b"", file), file, share)
    edits = list(_edits(section_of(document, share.key, file), share, entries, drop))
    if not edits:
        return data
    if share.key not in document:
        edits = [Edit(path=(share.key,), value=dict(entries))]
    for edit in edits:
        _change(document, edit)
    if share.made and not document[share.key]:
        edits.append(Edit(path=(share.key,), value=None))
        del document[share.key]
    return edited_file(data, file, share, edits, document)


def edited_file(
    data: bytes | None, file: str, share: Share | None, edits: Sequence[Edit], expected: Any
) -> bytes | None:
    """Raises unless the new text means what is `expected`. With no share, it may have comments."""
    text = decode(data or b"", file).replace("\r\n", "\n")
    new = _edited(text, edits, file)
    if new is None or not _means(new, file, share, expected):
        key = quote(edits[0].path[0])
        message = f"amac cannot change its part of {key} and leave the rest as it is"
        help = f"write each entry of {key} in a block of its own, then apply again"
        raise BadInput(Finding(rule=ids.SYNTAX, message=message, at=Location(file), help=help))
    if share and share.made == "file" and new.strip() in ("", "{}"):
        return None
    return saved_like(data or b"", new.encode(errors="backslashreplace"))


def _edits(
    present: Mapping[str, Any], share: Share, entries: Mapping[str, Any], drop: Collection[str]
) -> Iterator[Edit]:
    for name, entry in entries.items():
        old = present.get(name)
        if not (isinstance(old, dict) and isinstance(entry, dict)):
            if canonical(old) != canonical(entry):
                yield Edit(path=(share.key, name), value=entry)
            continue
        for field, value in entry.items():
            if canonical(old.get(field)) != canonical(value):
                yield Edit(path=(share.key, name, field), value=value)
        for field in share.fields:
            if field in old and field not in entry:
                yield Edit(path=(share.key, name, field), value=None)
    for name in drop:
        if name in present and name not in entries:
            yield Edit(path=(share.key, name), value=None)


def _change(document: Any, edit: Edit) -> None:
    *outer, last = edit.path
    for key in outer:
        document = document[key]
    if edit.value is None:
        del document[last]
    else:
        document[last] = edit.value


def _edited(text: str, edits: Sequence[Edit], file: str) -> str | None:
    """None if the editor cannot deal with the way in which the file is laid out."""
    if is_toml(file):
        from ..formats.toml_edit import with_member, without_member
    else:
        from ..formats.json_edit import with_member, without_member
    try:
        for path, value in edits:
            if value is None:
                text = without_member(text, path)
            else:
                text = with_member(text, path, value)
    except (ValueError, LookupError):
        return None
    return text


def _means(text: str, file: str, share: Share | None, expected: dict[str, Any]) -> bool:
    """Parses the new text afresh, TOML with another parser than the one that wrote it."""
    try:
        if is_toml(file):
            return canonical(_filled(tomllib.loads(text))) == canonical(_filled(expected))
        if share:
            return canonical(document_of(text, file, share)) == canonical(expected)
        return canonical(_parse(without_comments(text), file)) == canonical(expected)
    except (BadInput, ValueError):
        return False


def _filled(document: dict[str, Any]) -> dict[str, Any]:
    """In TOML a table that only its entries named goes with the last of them."""
    return {key: value for key, value in document.items() if value != {}}


def canonical(value: Any) -> str:
    """As text, since to Python `true` equals 1, and `nan` does not equal itself."""
    return json.dumps(value, sort_keys=True, default=str)
