"""The definitions behind a catalog's digests, kept in a file beside it so that a change can be shown.

The digests decide. What the file says counts only where it matches one.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..formats.text import MAX_DEPTH, read_if_present, saved_like, shown
from ..model.catalog import Catalog, Tool
from ..model.findings import BadInput
from ..model.words import quote
from .drift import Listing
from .leaks import holds_a_secret
from .tool_list import (
    DEFINITIONS_SUFFIX,
    MAX_LIST_BYTES,
    Definition,
    definition_digest,
    pinned_part,
    text_digest,
    whole_characters,
)

INSTRUCTIONS = "the server's instructions"
# Indenting makes a list several times longer.
_MAX_BYTES = 8 * MAX_LIST_BYTES


class NotKept(Exception):
    """Why what was pinned cannot be shown."""


class Kept(NamedTuple):
    """The file of kept definitions. `fault` says why it cannot be used, if it cannot."""

    path: Path
    data: bytes
    tools: Mapping[str, object]
    instructions: object = None
    fault: str | None = None

    def definition_of(self, tool: Tool) -> Definition:
        definition = self.tools.get(tool.local)
        if tool.digest is None:
            raise NotKept("the catalog has no digest for it")
        if not isinstance(definition, dict) or not _fits(definition, MAX_DEPTH):
            raise self._not_kept("does not have it")
        if definition_digest(definition) != tool.digest:
            raise self._not_kept("has a definition that does not match the catalog's digest")
        return pinned_part(definition)

    def instructions_of(self, catalog: Catalog) -> str:
        if catalog.instructions_digest is None:
            raise NotKept("the catalog has no digest for them")
        if not isinstance(self.instructions, str):
            raise self._not_kept("does not have them")
        if text_digest(self.instructions) != catalog.instructions_digest:
            raise self._not_kept("has instructions that do not match the catalog's digest")
        return self.instructions

    def _not_kept(self, why: str) -> NotKept:
        return NotKept(f"{quote(shown(self.path))} {self.fault or why}")


def _fits(value: object, levels: int) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return True
    return levels > 0 and all(_fits(item, levels - 1) for item in value)


def advice_on_a_first(before: Kept) -> list[str]:
    """Advise committing the file, if there was no usable one before this command."""
    if before.fault is None:
        return []
    return [f"commit {shown(before.path)} too: it keeps the definitions, for `verify --diff`"]


def read_kept(catalog_file: Path) -> Kept:
    path = catalog_file.with_name(catalog_file.stem + DEFINITIONS_SUFFIX)
    nothing = Kept(path=path, data=b"", tools={})
    try:
        data = read_if_present(path, _MAX_BYTES)
        if data is None:
            return nothing._replace(fault="is not there, and the catalog has only a digest")
        content = json.loads(whole_characters(data.decode("utf-8-sig")))
    except (BadInput, ValueError, RecursionError):
        return nothing._replace(fault="cannot be read as JSON")
    match content:
        case {"version": 1, "definitions": dict(tools)}:
            return Kept(path, data, tools, content.get("instructions"))
    return nothing._replace(fault="is not as `amac catalog import` writes it")


def renewed(kept: Kept, catalog: Catalog, listed: Listing) -> tuple[bytes, list[str]]:
    """The file for a catalog's present digests, and what was left out for holding a secret.

    It is ASCII, so that no character hides in a pull request.
    """
    fresh = Kept(kept.path, b"", listed.tools, listed.instructions)
    definitions, instructions = {}, None
    for source in (kept, fresh):
        for tool in catalog.tools.values():
            with suppress(NotKept):
                definitions[tool.local] = source.definition_of(tool)
        with suppress(NotKept):
            instructions = source.instructions_of(catalog)

    left_out = [name for name in definitions if holds_a_secret(definitions[name], listed.secrets)]
    for name in left_out:
        del definitions[name]
    left_out = list(map(quote, left_out))
    if holds_a_secret(instructions, listed.secrets):
        instructions = None
        left_out.append(INSTRUCTIONS)
    content = {"version": 1, "instructions": instructions, "definitions": definitions}
    text = json.dumps(content, indent=2, sort_keys=True) + "\n"
    return saved_like(kept.data, text.encode()), left_out
