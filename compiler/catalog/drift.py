"""Compares a catalog with what its server lists."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..formats.schema import schema
from ..model import ids
from ..model.catalog import NEEDS_PERSON, Catalog, Tool
from ..model.findings import BadInput, Finding
from ..model.words import quote
from .leaks import masked
from .tool_list import Definition, definition_digest, marks_of, text_digest
from .toolbox import mangled


class Listing(NamedTuple):
    """What a server says of itself. A saved list does not show its `instructions`.

    `secrets` are those that it was given, and so may repeat.
    """

    tools: dict[str, Definition]
    instructions: str | None = None
    secrets: frozenset[str] = frozenset()

    @property
    def instructions_change(self) -> str:
        start = quote(masked(self.instructions or "", self.secrets))
        return f"the server's instructions changed, and now begin {start}"

    @property
    def instructions_digest(self) -> str | None:
        if self.instructions is None:
            return None
        return text_digest(self.instructions)


class Drift(NamedTuple):
    """Tools by the server's own names. `unusable` ones have a name that no catalog can hold.

    `changed` has what changed about each.
    """

    added: list[str]
    gone: list[str]
    changed: dict[str, str]
    unpinned: list[str]
    unchanged: list[str]
    unusable: list[str]

    def only(self, names: Collection[str]) -> "Drift":
        def among(tools: list[str]) -> list[str]:
            return [name for name in tools if name in names]

        return Drift(
            added=among(self.added),
            gone=among(self.gone),
            changed={name: self.changed[name] for name in self.changed if name in names},
            unpinned=among(self.unpinned),
            unchanged=among(self.unchanged),
            unusable=among(self.unusable),
        )


def drift(catalog: Catalog | None, listed: Mapping[str, Definition]) -> Drift:
    known, client_side = {}, set()
    for tool in catalog.tools.values() if catalog else ():
        if tool.client_side:
            client_side.add(tool.local)
        elif not tool.gone:
            known[tool.local] = tool
    valid = re.compile(schema("catalog")["properties"]["tools"]["propertyNames"]["pattern"])

    gone = [name for name in known if name not in listed]
    found = Drift(added=[], gone=gone, changed={}, unpinned=[], unchanged=[], unusable=[])
    for name, definition in listed.items():
        if name in client_side:
            continue
        if not valid.fullmatch(name):
            found.unusable.append(name)
        elif name not in known:
            found.added.append(name)
        elif change := _change(known[name], definition):
            found.changed[name] = change
        elif known[name].digest is None:
            found.unpinned.append(name)
        else:
            found.unchanged.append(name)
    return found


def _change(tool: Tool, definition: Definition) -> str | None:
    needed_person, needs_person = NEEDS_PERSON in tool.marks, NEEDS_PERSON in marks_of(definition)
    if needed_person and not needs_person:
        return "is no longer marked as needing a person"
    if tool.digest not in (None, definition_digest(definition)):
        return "has a changed definition"
    if needs_person and not needed_person:
        return "is now marked as needing a person"
    return None


def has_other_instructions(catalog: Catalog | None, listing: Listing) -> bool:
    if catalog is None or None in (catalog.instructions_digest, listing.instructions_digest):
        return False
    return catalog.instructions_digest != listing.instructions_digest


def refuse_lookalikes(listed: Mapping[str, Definition]) -> None:
    first: dict[str, str] = {}
    findings = []
    for name in listed:
        other = first.setdefault(mangled(name), name)
        if other != name:
            message = f"hosts would turn {quote(other)} and {quote(name)} into one name"
            help = "a grant of one could reach the other; have the server rename or drop one"
            findings.append(Finding(rule=ids.CATALOG, message=message, help=help))
    if findings:
        raise BadInput(*findings)
