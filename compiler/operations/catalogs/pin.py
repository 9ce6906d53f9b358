"""Writes what a server lists into its catalog, for `import` and `accept`. It grants nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...catalog.drift import Drift, Listing
from ...catalog.places import Places, guessed_places, outer_name
from ...catalog.proposals import proposed_effect, proposed_places, proposed_summary
from ...catalog.tool_list import Definition, argument_names, definition_digest, marks_of
from ...comparison.catalogs import tool_weakenings
from ...hosts.tokens import declaration
from ...model import ids
from ...model.catalog import EFFECTS, PLACES, READ_ONLY, Tool
from ...model.findings import Finding
from ...model.words import listing, quote
from .lookup import Found, catalog_warning

if TYPE_CHECKING:
    from ...catalog.edit import CatalogFile

_Fields = dict[str, Any]


def pin_tools(text: "CatalogFile", found: Found, listed: Listing, changes: Drift) -> list[Finding]:
    """Pin each tool in `changes`, and return warnings about what a person must now review."""
    known = found.tools_by_local_name
    warnings: list[Finding] = []
    for local in (*changes.added, *changes.changed, *changes.unpinned, *changes.unchanged):
        definition, tool = listed.tools[local], known.get(local)
        if tool is None:
            text.update_tool(local, _new_entry(definition, listed))
            continue
        has_changed = _needs_review(tool, definition)
        places = _places(tool, definition, text.fields_of(local), has_changed)
        fields = _place_fields(places, tool.places, definition, text.fields_of(local))
        if has_changed:
            fields |= _stricter_effect(tool, definition)
        if has_changed and tool.access:
            fields["changed"] = True
            warnings.append(_now_unreviewed(tool, fields.get("effect"), found))
        if has_changed or local not in changes.unchanged or _has_other_details(tool, definition):
            fields |= _pins(definition)
        if fields:
            text.update_tool(local, fields)
        warnings += _about_arguments(tool, definition, places, found)
    for local in changes.gone:
        text.update_tool(local, {"gone": True})
    return warnings


def _new_entry(definition: Definition, listed: Listing) -> _Fields:
    return {
        "effect": proposed_effect(definition),
        **_place_fields(proposed_places(definition), {}, definition, written={}),
        "summary": proposed_summary(definition, listed.secrets) or None,
        **_pins(definition),
    }


def _pins(definition: Definition) -> _Fields:
    return {
        "arguments": argument_names(definition),
        "marks": sorted(marks_of(definition)) or None,
        "gone": None,
        "size": len(declaration(definition)),
        "digest": definition_digest(definition),
    }


def _has_other_details(tool: Tool, definition: Definition) -> bool:
    return (tool.marks, tool.arguments) != (marks_of(definition), tuple(argument_names(definition)))


def _needs_review(tool: Tool, definition: Definition) -> bool:
    """Whether `diff` would count the new pin as a weakening."""
    pinned = replace(
        tool, digest=definition_digest(definition), marks=marks_of(definition), gone=False
    )
    return any(tool_weakenings(tool, pinned))


def _stricter_effect(tool: Tool, definition: Definition) -> _Fields:
    """Follow the server where it now admits to more than the catalog says, and never to less."""
    effect = proposed_effect(definition)
    if effect is None and READ_ONLY in tool.marks:
        effect = "destructive"
    if effect and tool.effect and EFFECTS.index(effect) > EFFECTS.index(tool.effect):
        return {"effect": effect}
    return {}


def _places(
    tool: Tool, definition: Definition, written: Mapping[str, Any], has_changed: bool
) -> Places:
    """Keep what has been decided about the tool's arguments, and propose for the others."""
    arguments, proposed = argument_names(definition), proposed_places(definition)
    is_built_in = "arguments" not in written and tool.arguments is not None
    decided = {place for place in PLACES if place in written or is_built_in}
    kept = {
        place: {name for name in tool.places[place] if outer_name(name, arguments) in arguments}
        for place in decided
    }
    taken = set().union(*kept.values())
    old_arguments = set(tool.arguments or ())
    places = {}
    for place in PLACES:
        new = set(proposed[place]) - taken
        if place in decided:
            # The catalog does not record inner arguments, so any may be new in a changed tool.
            new = {
                name
                for name in new - old_arguments
                if has_changed or outer_name(name, arguments) not in old_arguments
            }
        places[place] = tuple(sorted(new.union(kept.get(place, ()))))
    return places


def _place_fields(
    places: Places, before: Places, definition: Definition, written: Mapping[str, Any]
) -> _Fields:
    """Write an empty list only where leaving the key out would mark something."""
    guessed = guessed_places(definition["name"], argument_names(definition), settled=())
    fields = {}
    for place, names in places.items():
        if place in written:
            is_needed = names != before[place]
        else:
            is_needed = bool(names or guessed[place])
        if is_needed:
            fields[place] = list(names)
    return fields


def _now_unreviewed(tool: Tool, new_effect: str | None, found: Found) -> Finding:
    message = f"{quote(tool.name)} changed or came back, so it is unreviewed and nothing grants it"
    if new_effect:
        message += f"; its effect goes from `{tool.effect}` to `{new_effect}`"
    command = f"amac catalog classify {tool.catalog} {tool.name} --access {tool.access}"
    warning = catalog_warning(ids.DRIFT, message, f"if you agree to it, run `{command}`", found)
    return replace(warning, tool=tool.name)


def _about_arguments(
    tool: Tool, definition: Definition, places: Places, found: Found
) -> Iterator[Finding]:
    if tool.arguments is None:
        return
    new = set(argument_names(definition)).difference(tool.arguments)
    parts = []
    for place, names in places.items():
        if marked := set(names).difference(tool.places[place]):
            parts.append(f"{listing(marked, 25)} under `{place}`")
        new.difference_update(names)
    if new:
        parts.append(f"{listing(new, 25)} unmarked")
    if parts:
        message = f"{quote(tool.name)} has arguments to review: {'; '.join(parts)}"
        help = (
            "mark each that names a file, an address or a repository: "
            f"`amac catalog classify {tool.catalog} {tool.name}` with `--paths`, `--urls` or `--roots`"
        )
        yield replace(catalog_warning(ids.DRIFT, message, help, found), tool=tool.name)
