"""JSON as JavaScript reads it, with the place of every value."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from ..model import ids
from ..model.findings import BadInput, Finding, Location
from .document import Document, Step, repeated_key
from .text import MAX_DEPTH, location_of, too_deep

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{}\[\]]|[^\s"{}\[\],:]+')
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*[\s\S]*?\*/")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[]}}])")
_MOST_REPEATS = 50
_MOST_DIGITS = 300

_Path = tuple[Step, ...]
# The offsets at which a token starts and ends.
_Span = tuple[int, int]


class _Repeat(NamedTuple):
    key: str
    first: _Span
    second: _Span


class _Places(NamedTuple):
    values: dict[_Path, _Span]
    keys: dict[_Path, _Span]
    repeats: list[_Repeat]


@dataclass(slots=True)
class _OpenBracket:
    """A list or an object, with the items or the keys that have been seen in it so far."""

    path: _Path
    is_list: bool
    items: int = 0
    keys: dict[str, _Span] = field(default_factory=dict)


class _NotJson(ValueError):
    pass


def _refuse_constant(name: str) -> Any:
    raise _NotJson(name)


def _integer(digits: str) -> float:
    # Python refuses very long integers, which JavaScript reads as floats.
    if len(digits) < _MOST_DIGITS:
        return int(digits)
    return float(digits)


def parse_json(text: str, file: str, repeats: list[Finding] | None = None) -> Document:
    """Of two equal keys the last wins. `repeats`, if given, gains a finding that shows both."""
    data = _load(text, file)
    _limit_depth(data, file)
    places = cache(lambda: _scan(text))

    def location(span: _Span) -> Location:
        start, end = span
        return location_of(start, text, file, width=end - start)

    def locate(path: Sequence[Step], key: bool) -> Location:
        steps = tuple(path)
        while steps not in places().values:
            steps = steps[:-1]
        value = places().values[steps]
        start, _ = value
        if key or text[start] in "{[":
            return location(places().keys.get(steps, value))
        return location(value)

    if repeats is not None:
        for repeat in places().repeats[:_MOST_REPEATS]:
            first, second = location(repeat.first), location(repeat.second)
            repeats.append(repeated_key(repeat.key, first, second))
    return Document(data=data, locate=locate)


def _load(text: str, file: str) -> Any:
    try:
        return json.loads(text, parse_constant=_refuse_constant, parse_int=_integer)
    except json.JSONDecodeError as error:
        raise BadInput(_syntax(error, text, file)) from None
    except _NotJson as error:
        raise BadInput(_not_a_number(str(error), text, file)) from None
    except RecursionError:
        raise BadInput(too_deep(Location(file=file, line=1))) from None


def comments_blanked(text: str) -> str:
    """JSON with blanks in place of its comments, so that every offset stays."""
    return _COMMENT.sub(_blanked, text)


def without_comments(text: str) -> str:
    """The same, and with blanks for the trailing commas that editors allow."""
    return _TRAILING_COMMA.sub(_blanked, comments_blanked(text))


def _blanked(match: re.Match[str]) -> str:
    if match[0].startswith('"'):
        return match[0]
    return re.sub(r"[^\r\n]", " ", match[0])


def _limit_depth(data: Any, file: str) -> None:
    level: list[Any] = [[data]]
    for _ in range(MAX_DEPTH + 1):
        deeper = []
        for items in level:
            if isinstance(items, dict):
                items = items.values()
            for item in items:
                if type(item) in (dict, list):
                    deeper.append(item)
        if not deeper:
            return
        level = deeper
    raise BadInput(too_deep(Location(file=file, line=1)))


def _not_a_number(constant: str, text: str, file: str) -> Finding:
    """For `NaN` and `Infinity`, which Python reads and JavaScript does not."""
    token = next(match for match in _TOKEN.finditer(text) if match[0].startswith(constant))
    at = location_of(token.start(), text, file, width=len(token[0]))
    message = f"not valid JSON: `{constant}`"
    return Finding(rule=ids.SYNTAX, message=message, at=at, help="write a number")


def _syntax(error: json.JSONDecodeError, text: str, file: str) -> Finding:
    before, rest = text[: error.pos], text[error.pos :]
    closes_after_comma = rest[:1] in "]}" and before.rstrip().endswith(",")
    if not text.strip():
        cause = "the file is empty"
        help = "write a JSON object"
    elif text.startswith("\ufeff"):
        cause = "it starts with a byte order mark"
        help = "save it as UTF-8 without a BOM"
    elif rest.startswith(("//", "/*", "#")):
        cause = "it has a comment"
        help = "remove the comment"
    elif rest.startswith(("```", "\xa0", "\u201c", "\u201d")):
        cause = "it has a Markdown fence, a curly quote or a no-break space"
        help = "retype what was pasted here"
    elif rest.startswith("<<<<<<<"):
        cause = "it has a merge conflict"
        help = "settle the conflict"
    elif "trailing comma" in error.msg or closes_after_comma:
        cause = "it has a trailing comma"
        help = "remove the last comma"
    else:
        cause = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        help = "check the commas, brackets and double quotes here and on the line before"
    at = location_of(error.pos, text, file)
    return Finding(rule=ids.SYNTAX, message=f"not valid JSON: {cause}", at=at, help=help)


def _scan(text: str) -> _Places:
    """Walks text that is known to be JSON."""
    places = _Places(values={}, keys={}, repeats=[])
    brackets: list[_OpenBracket] = []
    path: _Path = ()
    wants_value = True
    for token in _TOKEN.finditer(text):
        word, span = token[0], token.span()
        if word in ("}", "]"):
            brackets.pop()
            continue
        if brackets:
            parent = brackets[-1]
            if parent.is_list:
                path = (*parent.path, parent.items)
                parent.items += 1
            elif not wants_value:
                key = json.loads(word)
                if key in parent.keys:
                    places.repeats.append(_Repeat(key=key, first=parent.keys[key], second=span))
                path = (*parent.path, key)
                parent.keys[key] = span
                places.keys[path] = span
                wants_value = True
                continue
        places.values[path] = span
        wants_value = False
        if word in ("{", "["):
            brackets.append(_OpenBracket(path=path, is_list=word == "["))
    return places
