"""What each `CATALOG/SET` grants, and what a denial, a rule or `reaches` on it covers."""

from collections.abc import Iterable, Mapping, Sequence

from ..model import ids
from ..model.catalog import EFFECTS, Catalog, Tool
from ..model.findings import Finding
from .selectors import Matcher

Sets = dict[str, frozenset[str]]
_STANDARD = ("all", *EFFECTS)


def granting_sets(catalog: Catalog, findings: list[Finding]) -> Sets:
    """List what each set grants. If a tool has two effects, the set of neither grants it."""
    sets = {f"{catalog.name}/all": frozenset(catalog.tools)}
    for effect in EFFECTS:
        members = [tool.name for tool in catalog.tools.values() if tool.effects == {effect}]
        sets[f"{catalog.name}/{effect}"] = frozenset(members)
    for name in catalog.sets.keys() & set(_STANDARD):
        selectors = catalog.sets[name]
        at = selectors[0].at if selectors else catalog.at
        findings.append(
            Finding(
                rule=ids.CATALOG,
                message=f"set `{name}` always exists",
                at=at,
                help="choose another name",
            )
        )
    # What the catalog's own sets fail to match is reported once, with the wider reading.
    return sets | _own_sets(catalog, sets, findings=[])


def covering_sets(catalog: Catalog, twins: Sequence[Catalog], findings: list[Finding]) -> Sets:
    """List what each set binds: the tools with that effect, in every catalog of the server.

    `write` covers destructive tools too: whoever may not write may not overwrite or delete.
    """
    tools = [tool for each in (catalog, *twins) for tool in each.tools.values()]
    sets = {f"{catalog.name}/all": frozenset(tool.name for tool in tools)}
    for effect in EFFECTS:
        sets[f"{catalog.name}/{effect}"] = _with_effect(effect, tools)
    sets[f"{catalog.name}/write"] |= sets[f"{catalog.name}/destructive"]
    return sets | _own_sets(catalog, sets, findings)


def _with_effect(effect: str, tools: Iterable[Tool]) -> frozenset[str]:
    return frozenset(tool.name for tool in tools if effect in tool.effects)


def _own_sets(
    catalog: Catalog, standard: Mapping[str, frozenset[str]], findings: list[Finding]
) -> Sets:
    matcher = Matcher(catalog.tools, standard, findings)
    sets = {}
    for name, selectors in catalog.sets.items():
        if name not in _STANDARD:
            sets[f"{catalog.name}/{name}"] = matcher.match_all(selectors)
    return sets
