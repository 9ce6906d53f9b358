"""What a catalog has saved of one server, so that the list need not wait for that server.

Only what matches the artifact's pins is used, so it does not matter which file has it.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..catalog.kept import read_kept
from ..catalog.tool_list import DEFINITIONS_SUFFIX, Definition, pinned_part, text_digest
from ..model.catalog import NEEDS_PERSON
from .definitions import granted_definitions, with_meta
from .grants import Grant


class Saved(NamedTuple):
    """`definitions` are by policy name. `instructions` is None if they are not known."""

    definitions: Mapping[str, Definition] = {}
    instructions: str | None = None


def saved_for(server: str, grants: Mapping[str, Grant], pin: str | None, root: Path) -> Saved:
    """Nothing, unless one file has every granted tool. `pin` is that of the instructions."""
    if not all(grant.pins for grant in grants.values()):
        return Saved()
    names = {grant.name for grant in grants.values()}
    for file in _candidates(root, server):
        kept = read_kept(file.with_name(file.name.removesuffix(DEFINITIONS_SUFFIX) + ".yaml"))
        found = granted_definitions(kept.tools.values(), names, mirrors_arguments=False)
        definitions = {
            name: _with_marks(found[grant.name].definition, grant)
            for name, grant in grants.items()
            if grant.name in found and grant.pins == {found[grant.name].digest}
        }
        if len(definitions) == len(grants):
            text = kept.instructions if isinstance(kept.instructions, str) else ""
            return Saved(definitions, text if text_digest(text) == pin else None)
    return Saved()


def _candidates(root: Path, server: str) -> Iterator[Path]:
    """Where `catalog import` puts the file, and then the project's top two levels."""
    yield root / "catalogs" / f"{server}{DEFINITIONS_SUFFIX}"
    for pattern in ("*", "*/*"):
        yield from root.glob(pattern + DEFINITIONS_SUFFIX)


def _with_marks(definition: Definition, grant: Grant) -> Definition:
    """`_meta` is not pinned, so it is taken from the artifact and never from the file."""
    pinned = pinned_part(definition)
    if NEEDS_PERSON in grant.marks:
        return with_meta(pinned, "anthropic/requiresUserInteraction", is_set=True)
    return pinned
