"""`amac catalog import` and `classify`."""

import fnmatch
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ...catalog.drift import (
    Drift,
    Listing,
    drift,
    has_other_instructions,
    refuse_lookalikes,
    suggested_effect,
    summary,
)
from ...catalog.kept import advice_on_a_first, read_kept
from ...catalog.selectors import Matcher
from ...catalog.tool_list import Definition, argument_names, definition_digest, marks_of
from ...catalog.toolbox import build_toolbox
from ...client.new_address import is_elsewhere, lost_placeholder, moved
from ...client.source import Source
from ...formats.text import shown
from ...hosts.tokens import declaration
from ...model import ids
from ...model.catalog import ACCESS_CLASSES, Catalog, Word
from ...model.findings import BadInput, Finding, Location
from ...model.ids import RuleId
from ...model.server import SECTIONS, Server
from ...model.words import count, listing, quote
from ..project import AnyPath
from ..result import Result
from .lookup import Found, existing, find_catalog, save, unusable_tools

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
) -> Result:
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
    update_tools(text, found, listed, changes)
    advice = advice_on_a_first(read_kept(found.path))
    warnings, notes = save(found, text.to_bytes(), listed)

    warnings += about_server.findings
    warnings += _to_review_again(found, listed, changes)
    warnings += unusable_tools(listed, changes, at=None)
    tally = f"{len(changes.added)} new, {len(changes.gone)} gone, {len(changes.changed)} changed"
    headline = f"the server lists {count(len(listed.tools), 'tool')}: {tally}"
    return Result(warnings, notes=[headline, *about_server.notes, *notes], advice=advice)


def _record_server(text: "CatalogFile", given: Server, found: Found) -> Result:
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


def update_tools(text: "CatalogFile", found: Found, listed: Listing, changes: Drift) -> None:
    known = found.tools_by_local_name
    for local in (*changes.added, *changes.changed, *changes.unpinned):
        definition = listed.tools[local]
        fields: dict[str, Any] = {}
        if local not in known:
            fields["effect"] = suggested_effect(definition)
            fields["summary"] = summary(definition, listed.secrets) or None
        text.update_tool(local, fields | _pins(definition))
    for local in changes.unchanged:
        tool, definition = known[local], listed.tools[local]
        if tool.marks != marks_of(definition) or tool.arguments != tuple(
            argument_names(definition)
        ):
            text.update_tool(local, _pins(definition))
    for local in changes.gone:
        text.update_tool(local, {"gone": True})


def _pins(definition: Definition) -> dict[str, Any]:
    return {
        "arguments": argument_names(definition),
        "marks": sorted(marks_of(definition)) or None,
        "gone": None,
        "size": len(declaration(definition)),
        "digest": definition_digest(definition),
    }


def _to_review_again(found: Found, listed: Listing, changes: Drift) -> Iterator[Finding]:
    came_back = found.tools_by_local_name.keys() & changes.added
    if tools := [*changes.changed, *came_back]:
        message = f"{listing(tools)} changed or came back, and kept the access class from before"
        yield catalog_warning(ids.DRIFT, message, "review each again", found)
    if has_other_instructions(found.merged, listed):
        message = listed.instructions_change
        yield catalog_warning(ids.DRIFT, message, "review them: the model is given them", found)


def catalog_warning(rule: RuleId, message: str, help: str, found: Found) -> Finding:
    at = Location(shown(found.path))
    return Finding(rule=rule, message=message, at=at, help=help, severity="warning")


def classify(
    name: str,
    selectors: Sequence[str],
    *,
    access: str | None = None,
    effect: str | None = None,
    file: AnyPath | None = None,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
) -> Result:
    from ...catalog.edit import CatalogFile

    found = find_catalog(name, file, team, policy)
    catalog = existing(name, found)
    chosen = _selected(selectors, catalog, found)
    fields = {key: value for key, value in (("access", access), ("effect", effect)) if value}

    text = CatalogFile(found.data, name, shown(found.path))
    loosened = []
    for tool in catalog.tools.values():
        if tool.name not in chosen:
            continue
        text.update_tool(tool.local, fields)
        if access and ACCESS_CLASSES.index(tool.access or "agent") > ACCESS_CLASSES.index(access):
            loosened.append(tool.name)
    warnings, notes = save(found, text.to_bytes())

    if loosened:
        message = f"{listing(loosened)} had a stricter class than `{access}`"
        help = "classify them again if that was not meant"
        warnings.append(catalog_warning(ids.LOOSENED, message, help, found))
    headline = f"{count(len(chosen), 'tool')} now {listing(fields.values())}: {listing(chosen, 8)}"
    return Result(warnings, notes=[headline, *notes])


def _selected(selectors: Sequence[str], catalog: Catalog, found: Found) -> set[str]:
    problems: list[Finding] = []
    sets = build_toolbox(filter(None, [found.own]), []).sets
    matcher = Matcher(catalog.tools, sets, problems)
    chosen: set[str] = set()
    for selector in selectors:
        word = Word(text=_with_prefix(selector, catalog), at=Location(shown(found.path)))
        tools = matcher.match(word).intersection(catalog.tools)
        if not tools and not problems:
            message = f"{quote(selector)} has no tool of `{catalog.name}`"
            help = f"try `{catalog.name}/all`"
            problems.append(Finding(rule=ids.UNKNOWN_NAME, message=message, help=help))
        chosen |= tools
    if problems:
        raise BadInput(*problems)
    return chosen


def _with_prefix(selector: str, catalog: Catalog) -> str:
    """A selector may also use the server's own names."""
    prefixed = (catalog.prefix or "") + selector
    if not fnmatch.filter(catalog.tools, selector) and fnmatch.filter(catalog.tools, prefixed):
        return prefixed
    return selector
