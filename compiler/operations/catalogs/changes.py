"""The changes that `catalog verify --diff`, `accept` and `import` show."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...catalog.definition_diff import diff_lines
from ...catalog.drift import Listing
from ...catalog.kept import Kept, NotKept
from ...catalog.tool_list import Definition, marks_of, pinned_part
from ...model.catalog import NEEDS_PERSON, Catalog
from ..result import Result


class Diff(NamedTuple):
    """What changed in a tool, or in the server's instructions if `tool` is None.

    With `why_no_diff`, what was pinned is not known, and the lines are all that the server has now.
    """

    catalog: str
    tool: str | None
    lines: Sequence[str]
    why_no_diff: str | None = None


@dataclass(frozen=True)
class Review(Result):
    """A result that may show changed definitions."""

    diffs: Sequence[Diff] | None = None


def tool_diffs(
    catalog: Catalog, names: Iterable[str], kept: Kept, listed: Listing
) -> Iterator[Diff]:
    """Compare the pinned and the listed definition of each tool, given by the server's name."""
    for local in names:
        name = (catalog.prefix or "") + local
        old, new, why_no_diff = {}, {}, None
        if tool := catalog.tools.get(name):
            try:
                old = _with_mark(kept.definition_of(tool), tool.marks)
            except NotKept as cause:
                why_no_diff = str(cause)
        if definition := listed.tools.get(local):
            new = _with_mark(pinned_part(definition), marks_of(definition))
        yield Diff(catalog.name, name, diff_lines(old, new, listed.secrets), why_no_diff)


def _with_mark(definition: Definition, marks: frozenset[str]) -> Definition:
    """Add the `needs-person` mark as a field, so that a change to it shows."""
    if NEEDS_PERSON in marks:
        return definition | {NEEDS_PERSON: True}
    return definition


def instructions_diff(catalog: Catalog, kept: Kept, listed: Listing) -> Diff:
    old, why_no_diff = {}, None
    try:
        old = {"instructions": kept.instructions_of(catalog)}
    except NotKept as cause:
        why_no_diff = str(cause)
    lines = diff_lines(old, {"instructions": listed.instructions}, listed.secrets)
    return Diff(catalog.name, None, lines, why_no_diff)
