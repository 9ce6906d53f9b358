"""`amac catalog accept`."""

from collections.abc import Sequence

from ...catalog.drift import Drift, Listing, drift, refuse_lookalikes
from ...catalog.kept import INSTRUCTIONS, advice_on_a_first, read_kept
from ...catalog.reviewed import fingerprints, last_review
from ...client.new_address import is_elsewhere
from ...client.source import Source
from ...formats.text import shown
from ...model import ids
from ...model.catalog import Catalog
from ...model.findings import BadInput, CannotRun, Finding
from ...model.words import listing, nearest, quote
from ..project import AnyPath
from .changes import Review, instructions_diff, tool_diffs
from .lookup import Found, catalog_warning, existing, find_catalog, save
from .pin import pin_tools


def accept(
    name: str,
    tools: Sequence[str],
    source: Source,
    *,
    instructions: bool = False,
    file: AnyPath | None = None,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
) -> Review:
    """Pin these tools as `import` pins all, unless they changed again after `verify --diff`."""
    from ...catalog.edit import CatalogFile

    found = find_catalog(name, file, team, policy)
    catalog = existing(name, found)
    listed = source.list_tools_as_pinned(catalog, found.paths.root)
    refuse_lookalikes(listed.tools)
    changes = drift(catalog, listed.tools)
    changes = changes.only(_local_names(tools, catalog, changes))
    to_pin = [*changes.added, *changes.gone, *changes.changed, *changes.unpinned]

    kept = read_kept(found.path)
    diffs = list(tool_diffs(catalog, to_pin, kept, listed))
    text = CatalogFile(found.data, name, shown(found.path))
    warnings = pin_tools(text, found, listed, changes)
    if instructions and _has_instructions_to_pin(catalog, listed):
        text.set("instructions_digest", listed.instructions_digest)
        diffs.append(instructions_diff(catalog, kept, listed))
        to_pin.append(INSTRUCTIONS)
    _refuse_later_changes(to_pin, catalog, listed, found)
    clashes, notes = save(found, text.to_bytes(), listed)

    if source.server and is_elsewhere(source.server, catalog.server or {}):
        message = "the catalog names another server than the one that was asked"
        help = "edit its `server`, or the gateway will withhold what no longer matches"
        warnings.append(catalog_warning(ids.DRIFT, message, help, found))
    pinned = ", ".join(quote(diff.tool) if diff.tool else INSTRUCTIONS for diff in diffs)
    headline = f"pinned {pinned}; run `amac compile`" if diffs else "that is pinned already"
    return Review(
        [*warnings, *clashes], notes=[headline, *notes], advice=advice_on_a_first(kept), diffs=diffs
    )


def _local_names(given: Sequence[str], catalog: Catalog, changes: Drift) -> set[str]:
    """Takes a policy's name for a tool, or else the server's."""
    known = [*changes.added, *changes.gone, *changes.changed, *changes.unpinned, *changes.unchanged]
    by_policy_name = {(catalog.prefix or "") + local: local for local in known}
    local_of = {local: local for local in known} | by_policy_name
    problems = []
    for name in given:
        if name not in local_of:
            message = f"{quote(name)} is not a tool of `{catalog.name}` or of its server"
            otherwise = f"give whole names, as `amac catalog verify {catalog.name}` shows them"
            help = nearest(name, by_policy_name, otherwise)
            problems.append(Finding(rule=ids.UNKNOWN_NAME, message=message, help=help))
    if problems:
        raise BadInput(*problems)
    return {local_of[name] for name in given}


def _has_instructions_to_pin(catalog: Catalog, listed: Listing) -> bool:
    if listed.instructions is None:
        raise CannotRun("a saved list does not show the instructions", "ask the server itself")
    if catalog.instructions_digest is None:
        message = f"`{catalog.name}` has never pinned its server's instructions"
        raise CannotRun(message, f"run `amac catalog import {catalog.name}`")
    return catalog.instructions_digest != listed.instructions_digest


def _refuse_later_changes(
    to_pin: list[str], catalog: Catalog, listed: Listing, found: Found
) -> None:
    """Raise if the server has changed any of them since `verify --diff` showed it to this user."""
    reviewed, now = last_review(found.path), fingerprints(listed)
    if reviewed is None:
        return
    if changed := [name for name in to_pin if reviewed.get(name) != now.get(name)]:
        message = f"{listing(changed)} changed on the server since your review; nothing was pinned"
        help = f"run `amac catalog verify {catalog.name} --diff` again"
        raise BadInput(Finding(rule=ids.DRIFT, message=message, at=catalog.at, help=help))
