"""Finds and reads the files that a host's data file names."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...deploy.entries import parse_config
from ...formats.text import decode, read_bytes, shown
from ...formats.yaml_file import front_matter, parse_yaml
from ...model.findings import BadInput, Finding

# `${NAME:-default}` at the start of a path.
_FOLDER_VARIABLE = re.compile(r"\$\{(\w+):-([^}]*)\}")


def files_named(pattern: str, body: Path, parents: bool = False) -> Iterator[tuple[Path, bool]]:
    """Each file that a pattern matches, and whether it is the body's own."""
    if variable := _FOLDER_VARIABLE.match(pattern):
        folders = [Path(os.path.expanduser(os.environ.get(variable[1]) or variable[2]))]
        pattern = pattern[variable.end() + 1 :]
    elif pattern.startswith("~/"):
        folders, pattern = [Path.home()], pattern.removeprefix("~/")
    elif parents:
        folders = [body, *body.parents]
    else:
        folders = [body]
    for folder in folders:
        for name in sorted(glob.glob(pattern, root_dir=folder, recursive=True)):
            if (folder / name).is_file():
                yield folder / name, folder == body


def read_document(file: Path, mentioning: str = "") -> Any:
    """A config, or the header of a Markdown file. A header that lacks the word is not parsed."""
    data, name = read_bytes(file, limit=64 << 20), shown(file)
    if file.suffix != ".md":
        return parse_config(data, name, comments=True)
    header = front_matter(decode(data, name))
    if header is None or mentioning not in header:
        return {}
    problems: list[Finding] = []
    try:
        fields = parse_yaml(b"\n" + header.encode(), name, {}, problems).data
    except BadInput as error:
        problems += error.findings
    if problems:
        # The header can hold keys, so its lines are never shown.
        raise BadInput(*(each.without_source() for each in problems))
    return fields


def nested_keys(keys: str, body: Path | None) -> tuple[str, ...]:
    return tuple(part.replace("BODY", str(body)) for part in keys.split(" "))


def value_at(document: Any, keys: str, body: Path | None = None) -> Any:
    for key in nested_keys(keys, body):
        if not isinstance(document, dict):
            return None
        document = document.get(key)
    return document
