"""What `catalog verify --diff` last showed this user, so that `accept` pins nothing else."""

import hashlib
import json
import os
from pathlib import Path

from ..artifacts.exclusive import exclusive
from ..artifacts.single_file import replace_file
from ..formats.text import read_if_present
from .drift import Listing
from .kept import INSTRUCTIONS
from .tool_list import definition_digest, marks_of


def fingerprints(listed: Listing) -> dict[str, str]:
    """Sum up all that `accept` could pin, by each tool's name and under `INSTRUCTIONS`."""
    found = {}
    for name, definition in listed.tools.items():
        found[name] = " ".join([definition_digest(definition), *sorted(marks_of(definition))])
    found[INSTRUCTIONS] = listed.instructions_digest or ""
    return found


def record_review(catalog_file: Path, listed: Listing) -> None:
    path = _record_of(catalog_file)
    with exclusive(path, folder_mode=0o700):
        replace_file(path, json.dumps(fingerprints(listed)).encode())


def last_review(catalog_file: Path) -> dict[str, str] | None:
    """Return the fingerprints last shown, or None. A damaged record matches nothing."""
    data = read_if_present(_record_of(catalog_file))
    if data is None:
        return None
    try:
        return dict(json.loads(data))
    except (ValueError, TypeError):
        return {}


def _record_of(catalog_file: Path) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(catalog_file))).hexdigest()
    return Path.home() / ".local" / "state" / "amac" / "reviews" / f"{name}.json"
