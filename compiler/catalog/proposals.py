"""What `catalog import` proposes for a tool, from its definition: an effect, places and a summary."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from typing import Any

from ..formats.secrets import KEY_SHAPE
from .leaks import masked
from .places import Places, by_place, place_by_name
from .tool_list import Definition

_LONGEST_SUMMARY = 100
# References can make a short schema describe any number of arguments. The outermost come first.
_MOST_OBJECTS = 500

_PLACE_BY_FORMAT = {
    **dict.fromkeys(("uri", "url", "iri", "uri-reference", "iri-reference"), "urls"),
    **dict.fromkeys(("path", "file-path", "directory-path"), "paths"),
}
_OPENING = (
    r"(?i)((the|an?|optional|absolute|relative|or|full|local|input|output|target|source"
    r"|destination|(list|array) of) )*"
)
_PLACE_BY_DESCRIPTION = {
    re.compile(
        _OPENING + r"(path (to|of) (the |a )?)(git )?repo(sitory)?\b(?!['\w])(?! file)"
    ): "roots",
    re.compile(
        _OPENING + r"((file ?)?paths?|file ?names?|files? to|director(y|ies)|folders?)\b"
    ): "paths",
    re.compile(_OPENING + r"(https? )?ur[li]s?\b"): "urls",
}

_Schema = dict[str, Any]


def proposed_effect(definition: Definition) -> str | None:
    """Read the effect from the annotations, which are only the server's word about itself."""
    hints = definition.get("annotations")
    if not isinstance(hints, dict) or not hints.keys() & {"readOnlyHint", "destructiveHint"}:
        return None
    if hints.get("readOnlyHint") is True:
        return "read"
    if hints.get("destructiveHint") is False:
        return "write"
    return "destructive"


def proposed_summary(definition: Definition, secrets: Collection[str]) -> str:
    """Take the first sentence of the description."""
    description = definition.get("description")
    if not isinstance(description, str):
        return ""
    description = KEY_SHAPE.sub("***", masked(description, secrets))
    text = "".join(char if char.isprintable() else " " for char in description[:400])
    sentence = " ".join(text.split()).partition(". ")[0].rstrip(".")
    if len(sentence) > _LONGEST_SUMMARY:
        return sentence[: _LONGEST_SUMMARY - 3] + "..."
    return sentence


def proposed_places(definition: Definition) -> Places:
    """Sort the arguments that take free text, at any depth, by format, name and description."""
    root = definition.get("inputSchema")
    place_of: dict[str, str | None] = {}
    waiting = deque([("", list(_forms(root, root)), frozenset[int]())])
    for _ in range(_MOST_OBJECTS):
        if not waiting:
            break
        outer, forms, enclosing = waiting.popleft()
        objects = [form for form in forms if _properties(form) and id(form) not in enclosing]
        enclosing |= set(map(id, objects))
        for properties in map(_properties, objects):
            for name, described in properties.items():
                inner = list(_forms(described, root))
                if any(map(_properties, inner)):
                    waiting.append((f"{outer}{name}.", inner, enclosing))
                if _takes_free_text(inner) and not place_of.get(outer + name):
                    by_name = place_by_name(name, definition["name"], properties)
                    place_of[outer + name] = _by_format(inner, by_name) or _by_description(inner)
    return by_place(place_of)


def _forms(schema: Any, root: Any) -> Iterator[_Schema]:
    """Yield a schema, what it refers to, its alternatives, and those of its items."""
    waiting, seen = [schema], set()
    while waiting:
        form = waiting.pop()
        if isinstance(form, list):
            waiting += form
        elif isinstance(form, dict) and id(form) not in seen:
            seen.add(id(form))
            yield form
            waiting += [
                form.get(key) for key in ("anyOf", "oneOf", "allOf", "items", "prefixItems")
            ]
            waiting.append(_referred_to(form.get("$ref"), root))


def _referred_to(reference: Any, root: Any) -> Any:
    if not isinstance(reference, str) or not reference.startswith("#"):
        return None
    found = root
    for step in reference.split("/")[1:]:
        found = found.get(step) if isinstance(found, dict) else None
    return found


def _properties(form: _Schema) -> _Schema:
    properties = form.get("properties")
    return properties if isinstance(properties, dict) else {}


def _takes_free_text(forms: list[_Schema]) -> bool:
    """A schema that names no type takes text too."""
    types = []
    for form in forms:
        if "enum" in form or "const" in form:
            types.append("enum")
        elif "type" in form:
            types += form["type"] if isinstance(form["type"], list) else [form["type"]]
    return "string" in types or all(each in ("array", "null") for each in types)


def _by_format(forms: list[_Schema], by_name: str | None) -> str | None:
    """The format outweighs the name, except that it cannot tell a root from any other path."""
    for form in forms:
        place = _PLACE_BY_FORMAT.get(str(form.get("format")))
        if place and (place, by_name) != ("paths", "roots"):
            return place
    return by_name


def _by_description(forms: list[_Schema]) -> str | None:
    for form in forms:
        for opening, place in _PLACE_BY_DESCRIPTION.items():
            if opening.match(str(form.get("description"))):
                return place
    return None
