"""Reads a program's own config file, which is JSON, TOML or a list of rules.

A config can hold keys, so its lines are never shown in an error.
"""

from typing import Any

from ..model import ids
from ..model.findings import BadInput, Finding, Location
from ..model.words import quote
from .json_file import comments_blanked, parse_json, without_comments
from .text import decode

CORRECT_IT = "correct it, then run the command again"


def is_toml(file: str) -> bool:
    return file.endswith(".toml")


def parse_config(data: bytes | None, file: str, comments: bool = False) -> Any:
    """The file as plain data. With `comments`, JSON may have those and trailing commas."""
    text = decode(data or b"", file)
    if is_toml(file):
        return _parse_toml(text, file)
    if file.endswith(".rules"):
        from .rules_file import parse_rules

        return parse_rules(text, file)
    return _parse_json(without_comments(text) if comments else text, file)


def parse_strictly(data: bytes | None, file: str, comments: bool) -> Any:
    """The same, but a trailing comma is an error, as it is to every host but VS Code."""
    if "/.vscode/" in f"/{file}":
        return parse_config(data, file, comments=True)
    if comments and not is_toml(file):
        return _parse_json(comments_blanked(decode(data or b"", file)), file)
    return parse_config(data, file)


def section_of(document: Any, key: str, file: str) -> dict[str, Any]:
    """The mapping under a key at the top of a config."""
    if not isinstance(document, dict) or not isinstance(document.get(key, {}), dict):
        message = f"the file must be an object, and {quote(key)} in it a mapping"
        at = Location(file=file, line=1)
        raise BadInput(Finding(rule=ids.SCHEMA, message=message, at=at, help=CORRECT_IT))
    return dict(document.get(key, {}))


def _parse_json(text: str, file: str) -> Any:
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
        finding = Finding(rule=ids.SYNTAX, message="not valid TOML", at=at, help=CORRECT_IT)
        raise BadInput(finding) from None
