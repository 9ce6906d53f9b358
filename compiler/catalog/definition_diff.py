"""What changed in a definition, as lines in which every character can be seen."""

import json
import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from typing import Any

from ..model.words import printable
from .leaks import masked

# Python takes these for printable, and they draw nothing: joiners, fillers, variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufffc"
    "\U0001d159\U000e0100-\U000e01ef]"
)
# Greek and Cyrillic letters beside Latin ones, for which they can pass.
_LOOKALIKE = re.compile("(?<=[A-Za-z])[\u0370-\u052f]+|[\u0370-\u052f]+(?=[A-Za-z])")
_PLAIN_KEY = re.compile(r"[A-Za-z0-9_$-]+")

_Path = tuple[str | int, ...]


def diff_lines(old: dict[str, Any], new: dict[str, Any], secrets: Collection[str]) -> list[str]:
    """Each field that differs, then its lines as JSON: old after `-`, and new after `+`."""
    before, after = _fields(old), _fields(new)
    lines = []
    for path in before | after:
        old_lines = _lines(before, path, secrets)
        new_lines = _lines(after, path, secrets)
        if old_lines != new_lines:
            lines.append(masked(_spelt(path), secrets) + ":")
            lines += _changed_lines(old_lines, new_lines)
    return list(map(_visible, lines))


def _fields(definition: dict[str, Any]) -> dict[_Path, Any]:
    """The innermost values. A list of plain values is one."""
    fields = {}
    waiting: list[tuple[_Path, Any]] = [((), definition)]
    while waiting:
        path, value = waiting.pop()
        if isinstance(value, dict) and (value or not path):
            waiting += [((*path, key), value[key]) for key in sorted(value, reverse=True)]
        elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            waiting += reversed([((*path, index), item) for index, item in enumerate(value)])
        else:
            fields[path] = value
    return fields


def _lines(fields: dict[_Path, Any], path: _Path, secrets: Collection[str]) -> list[str]:
    if path not in fields:
        return []
    value = fields[path]
    if isinstance(value, str):
        return list(map(_as_json, masked(value, secrets).split("\n")))
    return [masked(_as_json(value), [_as_json(secret)[1:-1] for secret in secrets])]


def _changed_lines(old: list[str], new: list[str]) -> Iterator[str]:
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(a=old, b=new).get_opcodes():
        if kind != "equal":
            yield from (f"- {line}" for line in old[old_start:old_end])
            yield from (f"+ {line}" for line in new[new_start:new_end])


def _spelt(path: _Path) -> str:
    text = ""
    for step in path:
        if isinstance(step, str) and _PLAIN_KEY.fullmatch(step):
            text += f".{step}"
        else:
            text += f"[{_as_json(step)}]"
    return text.removeprefix(".")


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _visible(line: str) -> str:
    for hidden in (_BLANK, _LOOKALIKE):
        line = hidden.sub(lambda found: ascii(found[0]).strip("'"), line)
    return printable(line)
