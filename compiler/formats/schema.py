"""Checks a document against one of the published JSON Schemas."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..model.findings import BadInput, Finding
from .built_in import data_folder
from .document import Document, Step
from .schema_errors import MAX_PROBLEMS, InvalidPart, invalid_parts

if TYPE_CHECKING:
    from jsonschema import ValidationError


def schema_files() -> dict[str, Path]:
    paths = sorted(data_folder("schemas").glob("*.schema.json"))
    return {path.name.removesuffix(".schema.json"): path for path in paths}


@cache
def schema(name: str) -> Mapping[str, Any]:
    """The schema with its references written out, which halves the validator's time."""
    root = json.loads((data_folder("schemas") / f"{name}.schema.json").read_bytes())
    definitions = root.pop("$defs", {})
    # With `$schema` left in, jsonschema would go back to its stock validator.
    del root["$schema"]

    def inline(part: Any) -> Any:
        if not isinstance(part, dict):
            return part
        written_out = {}
        if "$ref" in part:
            _, _, definition = part["$ref"].rpartition("/")
            written_out = inline(definitions[definition])
        for key, value in part.items():
            if key != "$ref":
                written_out[key] = inline(value)
        return written_out

    return dict(inline(root))


@cache
def _whole(pattern: str) -> re.Pattern[str]:
    # Python's `$` also matches before a final line feed; JSON Schema's does not.
    return re.compile(pattern.replace("$", r"\Z"))


@cache
def _validator_class() -> Any:
    import jsonschema

    def pattern(_: Any, expected: str, instance: Any, __: Any) -> Iterator["ValidationError"]:
        if isinstance(instance, str) and not _whole(expected).search(instance):
            yield jsonschema.ValidationError("pattern")

    extend: Any = jsonschema.validators.extend
    return extend(jsonschema.Draft202012Validator, {"pattern": pattern})


def validate(document: Document, rules: Mapping[str, Any]) -> list[Finding]:
    """Reports each invalid part and takes it out of the data, so that the rest can be checked."""
    validator = _validator_class()(rules)
    errors = list(islice(validator.iter_errors(document.data), MAX_PROBLEMS + 1))
    if not errors:
        return []
    parts: list[InvalidPart] = []
    mistyped = {tuple(error.absolute_path) for error in errors if error.validator == "type"}
    for error in errors:
        # A value of the wrong type is not the right constant either, which needs no saying.
        if error.validator in ("const", "enum") and tuple(error.absolute_path) in mistyped:
            continue
        parts += invalid_parts(error, document)
    findings = list(dict.fromkeys(part.finding for part in parts[:MAX_PROBLEMS]))
    if len(parts) > MAX_PROBLEMS or not isinstance(document.data, dict):
        raise BadInput(*findings)
    for part in parts:
        _remove(document.data, part.path)
    return findings


def _remove(data: Any, path: tuple[Step, ...]) -> None:
    try:
        for step in path[:-1]:
            data = data[step]
        if isinstance(data, list):
            data[int(path[-1])] = None
        else:
            del data[path[-1]]
    except (LookupError, TypeError):
        return  # It went with a larger part, or is the whole document.
