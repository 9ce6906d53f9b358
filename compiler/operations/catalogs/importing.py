"""`amac catalog import`."""

from typing import TYPE_CHECKING

from ...catalog.drift import drift, has_other_instructions, refuse_lookalikes
from ...catalog.kept import advice_on_a_first, read_kept
from ...client.new_address import is_elsewhere, lost_placeholder, moved
from ...client.source import Source
from ...formats.text import shown
from ...model import ids
from ...model.server import SECTIONS, Server
from ...model.words import count
from ..project import AnyPath
from ..result import Result
from .changes import Review, tool_diffs
from .lookup import Found, catalog_warning, find_catalog, save, unusable_tools
from .pin import pin_tools

if TYPE_CHECKING:
    from ...catalog.edit import CatalogFile


def import_catalog(
    name: str,
    source: Source,
    *,
    prefix: str | None = None,
    file: AnyPath | None = None,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
) -> Review:
    """Pin all that the server lists. The result shows how each changed tool differs."""
    from ...catalog.edit import CatalogFile

    found = find_catalog(name, file, team, policy)
    listed = source.list_tools(name, found.merged, found.paths.root, can_ask=True)
    refuse_lookalikes(listed.tools)
    changes = drift(found.merged, listed.tools)

    text = CatalogFile(found.data, name, shown(found.path))
    if prefix is not None:
        text.set("prefix", prefix)
    about_server = _record_server(text, source.server or {}, found)
    if listed.instructions_digest:
        text.set("instructions_digest", listed.instructions_digest)
    to_review = pin_tools(text, found, listed, changes)
    kept = read_kept(found.path)
    diffs = list(tool_diffs(found.merged, changes.changed, kept, listed)) if found.merged else []
    warnings, notes = save(found, text.to_bytes(), listed)

    warnings += [*about_server.findings, *to_review]
    if has_other_instructions(found.merged, listed):
        help = "review them: the model is given them"
        warnings.append(catalog_warning(ids.DRIFT, listed.instructions_change, help, found))
    warnings += unusable_tools(listed, changes, at=None)
    tally = f"{len(changes.added)} new, {len(changes.gone)} gone, {len(changes.changed)} changed"
    headline = f"the server lists {count(len(listed.tools), 'tool')}: {tally}"
    notes = [headline, *about_server.notes, *notes]
    return Review(warnings, notes=notes, advice=advice_on_a_first(kept), diffs=diffs or None)


def _record_server(text: "CatalogFile", given: Server, found: Found) -> Result:
    """Write the command or URL that was asked into `server`, where it is new."""
    known = found.merged and found.merged.server
    if not given:
        return Result([])
    if not known:
        text.set("server", given)
        return Result([])
    notes = []
    if is_elsewhere(given, known):
        settings = moved(given, known)
        if placeholder := lost_placeholder(known, settings):
            message = f"the new server was not recorded, since it has no `{placeholder}`"
            help = "edit `server`, so that each agent keeps its own"
            return Result([catalog_warning(ids.DRIFT, message, help, found)])
        text.update_server(settings)
        known = {**known, **settings}
        notes.append(f"recorded the server's new {'`url`' if 'url' in given else 'command'}")
    for section in SECTIONS:
        if given.get(section, {}).items() - (known.get(section) or {}).items():
            notes.append(f"`server.{section}` is as it was: edit it to give agents another key")
    return Result([], notes=notes)
