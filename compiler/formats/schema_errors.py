"""The validator's errors, in amac's own words."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from ..model import ids
from ..model.findings import Finding
from ..model.words import count, listing, nearest, quote
from .document import Document, Step

if TYPE_CHECKING:
    from jsonschema import ValidationError

MAX_PROBLEMS = 200
_KINDS = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "`true` or `false`",
}
_FOUND = {dict: "a mapping", list: "a list", type(None): "nothing"}


class InvalidPart(NamedTuple):
    """A finding, and the path of the part of the data that it spoils."""

    finding: Finding
    path: tuple[Step, ...]


class _Wording(NamedTuple):
    message: str
    help: str | None


def invalid_parts(error: "ValidationError", document: Document) -> Iterator[InvalidPart]:
    path = tuple(error.absolute_path)
    rules: Any = error.schema
    value: Any = error.instance
    is_about_a_name = list(error.schema_path)[-2:-1] == ["propertyNames"]
    if error.validator == "additionalProperties":
        unknown = (key for key in value if key not in rules["properties"])
        for key in islice(unknown, MAX_PROBLEMS + 1):
            yield _unknown_key(key, rules, document, path)
    elif error.validator == "required":
        for key in rules["required"]:
            if key not in value:
                yield _missing_key(key, rules, document, path)
    elif is_about_a_name:
        yield _invalid_name(value, rules, document, path)
    else:
        message, help = _wrong_value(str(error.validator), rules, value, _subject(path))
        finding = Finding(rule=ids.SCHEMA, message=message, at=document.at(*path), help=help)
        yield InvalidPart(finding=finding, path=path)


def _unknown_key(
    key: str, rules: Mapping[str, Any], document: Document, parent: tuple[Step, ...]
) -> InvalidPart:
    known = rules["properties"]
    finding = Finding(
        rule=ids.UNKNOWN_KEY,
        message=f"unknown key {quote(key)}",
        at=document.key_at(*parent, key),
        help=nearest(key, known, f"the keys here are {listing(known, 20)}"),
    )
    return InvalidPart(finding=finding, path=(*parent, key))


def _missing_key(
    key: str, rules: Mapping[str, Any], document: Document, parent: tuple[Step, ...]
) -> InvalidPart:
    help = f"add `{key}`"
    if only_value := rules["properties"][key].get("const"):
        help = f"add `{key}: {only_value}`"
    message = f"key `{key}` is missing"
    finding = Finding(rule=ids.SCHEMA, message=message, at=document.at(*parent), help=help)
    return InvalidPart(finding=finding, path=parent)


def _invalid_name(
    name: str, rules: Mapping[str, Any], document: Document, parent: tuple[Step, ...]
) -> InvalidPart:
    finding = Finding(
        rule=ids.SCHEMA,
        message=f"{quote(name)} is not a valid name",
        at=document.key_at(*parent, name),
        help=rules.get("patternErrorMessage"),
    )
    return InvalidPart(finding=finding, path=(*parent, name))


def _subject(path: tuple[Step, ...]) -> str:
    if not path:
        return "the file"
    if isinstance(path[-1], int):
        return f"an item of {_subject(path[:-1])}"
    return quote(path[-1])


def _wrong_value(keyword: str, rules: Mapping[str, Any], value: Any, subject: str) -> _Wording:
    expected = rules[keyword]
    found = _shown(value)
    is_unwanted_text = isinstance(value, str) and not isinstance(rules.get("const"), str)
    if keyword in ("type", "const") and is_unwanted_text:
        found = f"the text {found}"
    message = f"{subject} cannot be {found}"

    if keyword == "type":
        kinds = _kinds(expected)
        message = f"{subject} must be {' or '.join(kinds)}, not {found}"
        if isinstance(value, str) and (value.isdigit() or value in ("true", "false")):
            help: str | None = "remove the quotes"
        else:
            help = f"write {kinds[0]} here"
    elif keyword == "const":
        message = f"{subject} must be {quote(expected)}, not {found}"
        if value == str(expected):
            help = "remove the quotes"
        else:
            help = f"this release of amac reads only {quote(expected)}"
    elif keyword == "enum":
        choices = [choice for choice in expected if choice]
        help = nearest(str(value), choices, f"use one of {listing(choices)}")
    elif keyword == "minimum":
        help = f"use at least {expected}"
    elif keyword == "maximum":
        help = f"use at most {expected}"
    elif keyword == "minItems":
        message = f"{subject} has {count(len(value), 'item')}"
        help = f"give it at least {expected}"
    elif keyword == "maxItems":
        message = f"{subject} has {count(len(value), 'item')}"
        help = f"give it at most {expected}"
    elif keyword == "uniqueItems":
        message = f"{subject} has an item twice"
        help = "remove the repeat"
    else:
        if not value:
            message = f"{subject} cannot be empty"
        help = rules.get("patternErrorMessage", "fill it in")
    return _Wording(message=message, help=help)


def _shown(value: Any) -> str:
    if type(value) in _FOUND:
        return _FOUND[type(value)]
    if isinstance(value, str):
        return quote(value)
    return quote(json.dumps(value))


def _kinds(types: str | list[str]) -> list[str]:
    """A schema's `type` in the user's words. `null` is never offered."""
    if isinstance(types, str):
        types = [types]
    return [_KINDS[name] for name in types if name in _KINDS]
