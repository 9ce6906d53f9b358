"""Sets and removes members and items in JSON text, and leaves every other character as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from .json_file import comments_blanked, without_comments

_DECODER = json.JSONDecoder(parse_int=str)
_BETWEEN_TOKENS = re.compile(r"[\s,:]*")
_FIRST_INDENT = re.compile(r'\n([ \t]+)"')


# A member's key, or an item's place in its list.
Step = str | int


class _Member(NamedTuple):
    """The offsets of its key, its value, and its value's end."""

    start: int
    value: int
    end: int


class _Object(NamedTuple):
    """The offsets of its two braces, or of a list's brackets."""

    opening: int
    closing: int
    members: dict[Step, _Member]


def with_member(text: str, path: Sequence[Step], value: Any) -> str:
    """The text with a value at the path. The object or list that is to hold it must be there."""
    if not comments_blanked(text).strip():
        text = (text.rstrip() + "\n{}\n").lstrip()
    parent = _object_at(text, path[:-1])
    step = _indent_step(text)
    indent = step * len(path)
    is_one_line = bool(parent.members) and "\n" not in text[parent.opening : parent.closing]
    written = json.dumps(value, ensure_ascii=False, indent=None if is_one_line else step)
    written = written.replace("\n", "\n" + indent)
    if old := parent.members.get(path[-1]):
        return text[: old.value] + written + text[old.end :]

    member = written
    if isinstance(path[-1], str):
        member = f"{json.dumps(path[-1], ensure_ascii=False)}: {written}"
    before = text[: parent.closing].rstrip()
    after = text[len(before) :]
    if parent.members:
        last_end = max(each.end for each in parent.members.values())
        before = f"{before[:last_end]},{before[last_end:]}"
    if is_one_line:
        return f"{before} {member}{after}"
    if "\n" not in text[len(text) - len(after) : parent.closing]:
        after = "\n" + step * (len(path) - 1) + after.lstrip()
    return f"{before}\n{indent}{member}{after}"


def without_member(text: str, path: Sequence[Step]) -> str:
    parent = _object_at(text, path[:-1])
    member = parent.members[path[-1]]
    others = [each for each in parent.members.values() if each != member]
    before, after = text[: member.start], text[member.end :]
    if comments_blanked(after).lstrip().startswith(","):
        after = _without_first_comma(after)
    elif others:
        last_end = max(each.end for each in others)
        before = before[:last_end] + _without_first_comma(before[last_end:])

    if others and before[-1] in "{[":
        return before + after.lstrip(" ")
    before = before.rstrip(" \t")
    if len(before.rstrip()) == parent.opening + 1 and after.lstrip().startswith(("}", "]")):
        return before.rstrip() + after.lstrip()
    if before.endswith("\n") and after.startswith("\n"):
        return before + after[1:]
    return before + after


def _without_first_comma(text: str) -> str:
    comma = comments_blanked(text).index(",")
    return text[:comma] + text[comma + 1 :]


def _indent_step(text: str) -> str:
    found = _FIRST_INDENT.search(text)
    return found[1] if found else "  "


def _object_at(text: str, path: Sequence[Step]) -> _Object:
    bare = without_comments(text)
    found = _read_object(bare, bare.index("{"))
    for key in path:
        found = _read_object(bare, found.members[key].value)
    return found


def _read_object(bare: str, opening: int) -> _Object:
    members: dict[Step, _Member] = {}
    start = _next_token(bare, opening + 1)
    while bare[start] not in "}]":
        key: Step = len(members)
        value = start
        if bare[opening] == "{":
            key, key_end = _DECODER.raw_decode(bare, start)
            value = _next_token(bare, key_end)
        _, end = _DECODER.raw_decode(bare, value)
        members[key] = _Member(start=start, value=value, end=end)
        start = _next_token(bare, end)
    return _Object(opening=opening, closing=start, members=members)


def _next_token(bare: str, offset: int) -> int:
    between = _BETWEEN_TOKENS.match(bare, offset)
    assert between is not None
    return between.end()
