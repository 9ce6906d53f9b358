"""`amac catalog classify`: a person's review of some tools."""

import fnmatch
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...catalog.load import built_in_catalogs
from ...catalog.places import Places, by_place, guessed_places, outer_name
from ...catalog.selectors import Matcher
from ...catalog.toolbox import build_toolbox
from ...comparison.catalogs import tool_weakenings
from ...formats.text import shown
from ...model import ids
from ...model.catalog import Catalog, Tool, Word
from ...model.findings import BadInput, CannotRun, Finding, Location
from ...model.words import count, listing, nearest, quote
from ..project import AnyPath
from ..result import Result
from .lookup import Found, catalog_warning, existing, find_catalog, save


class _Review(NamedTuple):
    """What the user says of each chosen tool. A place of None takes an argument's mark away."""

    access: str | None
    effect: str | None
    place_of: Mapping[str, str | None]

    def places(self, tool: Tool) -> Places:
        before = {name: place for place, names in tool.places.items() for name in names}
        given = {name: place for name, place in self.place_of.items() if _takes(tool, name)}
        return by_place({**before, **given}) if given else tool.places

    def fields(self, tool: Tool) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if self.access:
            fields |= {"access": self.access, "changed": None}
        if self.effect:
            fields["effect"] = self.effect
        # A key that is left out would bring an argument's mark back, where its name suggests one.
        guessed = guessed_places(tool.local, tool.arguments or (), settled=())
        for place, names in self.places(tool).items():
            if names != tool.places[place] or self.place_of.keys() & guessed[place]:
                fields[place] = list(names)
        return fields

    def loosens(self, tool: Tool) -> bool:
        """Giving a tool its first class, or its first effect, loosens nothing."""
        places = self.places(tool)
        after = replace(
            tool,
            access=tool.access and (self.access or tool.access),
            effect=tool.effect and (self.effect or tool.effect),
            paths=places["paths"],
            urls=places["urls"],
            roots=places["roots"],
        )
        return any(tool_weakenings(tool, after))

    def __str__(self) -> str:
        words = [quote(word) for word in (self.access, self.effect) if word]
        for name, place in self.place_of.items():
            words.append(f"{quote(name)} under `{place}`" if place else f"{quote(name)} unmarked")
        return ", ".join(words)


def classify(
    name: str,
    selectors: Sequence[str],
    *,
    access: str | None = None,
    effect: str | None = None,
    paths: Sequence[str] = (),
    urls: Sequence[str] = (),
    roots: Sequence[str] = (),
    unmarked: Sequence[str] = (),
    file: AnyPath | None = None,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
) -> Result:
    """Only its whole name loosens a tool, or reviews one that changed: a glob or a set does not."""
    from ...catalog.edit import CatalogFile

    found = find_catalog(name, file, team, policy)
    catalog = existing(name, found)
    chosen, named = _selected(selectors, catalog, found)
    place_of = _place_of({"paths": paths, "urls": urls, "roots": roots, None: unmarked})
    _refuse_unknown_arguments(place_of, chosen)
    review = _Review(access, effect, place_of)

    text = CatalogFile(found.data, name, shown(found.path))
    done, changed, stricter = [], [], []
    for tool in chosen:
        if tool.name not in named and tool.changed and access:
            changed.append(tool.name)
        elif tool.name not in named and review.loosens(tool):
            stricter.append(tool.name)
        elif fields := review.fields(tool):
            _refuse_unmarking_a_built_in(tool, review.places(tool))
            text.update_tool(tool.local, fields)
            done.append(tool.name)
    warnings, notes = save(found, text.to_bytes())

    help = "to classify a tool all the same, give its whole name"
    if stricter:
        message = f"left {listing(stricter, 8)} unchanged: a glob or a set never loosens a tool"
        warnings.append(catalog_warning(ids.LOOSENED, message, help, found))
    if changed:
        message = f"left {listing(changed, 8)} unreviewed: a changed tool is reviewed by name"
        warnings.append(catalog_warning(ids.DRIFT, message, help, found))
    if done:
        notes.insert(0, f"{count(len(done), 'tool')} now {review}: {listing(done, 8)}")
    return Result(warnings, notes=notes)


def _selected(
    selectors: Sequence[str], catalog: Catalog, found: Found
) -> tuple[list[Tool], set[str]]:
    """Return the tools that the selectors match, and the names that were given whole."""
    problems: list[Finding] = []
    sets = build_toolbox(filter(None, [found.own]), []).sets
    matcher = Matcher(catalog.tools, sets, problems)
    texts = [_with_prefix(selector, catalog) for selector in selectors]
    chosen: set[str] = set()
    for text in texts:
        matched = matcher.match(Word(text=text, at=Location(shown(found.path))))
        tools = {name for name in matched if name in catalog.tools}
        if not tools and not problems:
            message = f"{quote(text)} has no tool of `{catalog.name}`"
            help = f"try `{catalog.name}/all`"
            problems.append(Finding(rule=ids.UNKNOWN_NAME, message=message, help=help))
        chosen |= tools
    if problems:
        raise BadInput(*problems)
    return [tool for name, tool in catalog.tools.items() if name in chosen], chosen & set(texts)


def _with_prefix(selector: str, catalog: Catalog) -> str:
    """A selector may also use the server's own names."""
    prefixed = (catalog.prefix or "") + selector
    if selector in catalog.tools:
        return selector
    if prefixed in catalog.tools:
        return prefixed
    if not fnmatch.filter(catalog.tools, selector) and fnmatch.filter(catalog.tools, prefixed):
        return prefixed
    return selector


def _place_of(arguments_by_place: Mapping[str | None, Sequence[str]]) -> dict[str, str | None]:
    place_of: dict[str, str | None] = {}
    for place, arguments in arguments_by_place.items():
        for argument in arguments:
            if place_of.setdefault(argument, place) != place:
                raise CannotRun(f"argument {quote(argument)} is given two marks", "choose one")
    return place_of


def _takes(tool: Tool, argument: str) -> bool:
    """A tool whose arguments the catalog does not list may take any."""
    return tool.arguments is None or outer_name(argument, tool.arguments) in tool.arguments


def _refuse_unknown_arguments(place_of: Mapping[str, str | None], tools: Sequence[Tool]) -> None:
    for argument in place_of:
        if not any(_takes(tool, argument) for tool in tools):
            known = {name for tool in tools for name in tool.arguments or ()}
            message = f"none of the chosen tools has the argument {quote(argument)}"
            help = nearest(argument, known, "see `arguments` in the catalog")
            raise BadInput(Finding(rule=ids.UNKNOWN_NAME, message=message, help=help))


def _refuse_unmarking_a_built_in(tool: Tool, places: Places) -> None:
    catalog = built_in_catalogs().get(tool.catalog)
    built_in = catalog.tools.get(tool.name) if catalog else None
    for place, names in built_in.places.items() if built_in else ():
        if lost := set(names).difference(places[place]):
            message = (
                f"built-in tool `{tool.name}` has {listing(lost)} under `{place}`, "
                "and cannot be loosened"
            )
            raise BadInput(Finding(rule=ids.CATALOG, message=message, help="leave that mark"))
