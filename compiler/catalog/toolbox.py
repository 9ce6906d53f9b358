"""Merges the built-in catalogs and the user's into one toolbox."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ..model import ids
from ..model.catalog import Catalog, Tool, Toolbox
from ..model.findings import Finding
from ..model.host_tools import HOST_TOOLS
from ..model.words import quote
from .aliases import as_strict_as, find_aliases, find_twins_and_siblings
from .host_sets import add_host_sets
from .load import built_in_catalogs
from .more_commands import command_clashes
from .selectors import Matcher
from .sets import Sets, covering_sets, granting_sets
from .tighten import tightened

_NOT_PORTABLE = re.compile(r"[^A-Za-z0-9_]")


def mangled(name: str) -> str:
    """Rewrite a name as the strictest hosts do."""
    return _NOT_PORTABLE.sub("_", name)


def _as_hosts_see(name: str) -> str:
    """Shorten a long name to its two ends, as Gemini CLI does after adding `mcp_amac_`."""
    plain = mangled(name)
    if len(plain) <= 54:
        return plain
    return f"{plain[:21]}...{plain[-30:]}"


def build_toolbox(own: Iterable[Catalog], findings: list[Finding]) -> Toolbox:
    catalogs = _with_built_ins(own, findings)
    findings += command_clashes(catalogs.values())
    tools = _distinct_tools(catalogs.values(), findings)

    twins, siblings = find_twins_and_siblings(catalogs.values())
    aliases = find_aliases(tools.values(), twins)
    stricter = {}
    for name, others in aliases.items():
        stricter[name] = as_strict_as(tools[name], [tools[other] for other in others])
    # A changed tool's old class has bound its other names by now, and must grant nothing.
    for name, tool in (tools | stricter).items():
        if tool.changed:
            stricter[name] = replace(tool, access=None)
    tools |= stricter
    for name in {tool.catalog for tool in stricter.values()}:
        its_tools = {key: stricter.get(key, tool) for key, tool in catalogs[name].tools.items()}
        catalogs[name] = catalogs[name]._replace(tools=its_tools)

    sets: Sets = {}
    covers: Sets = {}
    for name, catalog in catalogs.items():
        its_twins = [catalogs[twin] for twin in twins.get(name, ())]
        sets |= granting_sets(catalog, findings)
        covers |= covering_sets(catalog, its_twins, findings)

    add_host_sets(sets, covers)

    matcher = Matcher(tools, covers, findings)
    reaches = {}
    for name, tool in tools.items():
        if tool.reaches:
            reaches[name] = matcher.match_all(tool.reaches) - {name}
    return Toolbox(
        catalogs=catalogs,
        tools=tools,
        sets=sets,
        covers=covers,
        reaches=reaches,
        twins=twins,
        siblings=siblings,
        aliases=aliases,
    )


def _with_built_ins(own: Iterable[Catalog], findings: list[Finding]) -> dict[str, Catalog]:
    catalogs = dict(built_in_catalogs())
    seen: dict[str, Catalog] = {}
    for catalog in own:
        first = seen.setdefault(mangled(catalog.name), catalog)
        if first is not catalog:
            message = f"catalog {quote(catalog.name)} is defined twice"
            related = (("first defined here", first.at),)
            findings.append(
                Finding(
                    rule=ids.CATALOG,
                    message=message,
                    at=catalog.at,
                    help="join or rename them",
                    related=related,
                )
            )
            continue
        if catalog.name in catalogs:
            catalog = tightened(catalogs[catalog.name], catalog, findings)
        if catalog.kind == "host" and catalog.server:
            help = "remove `server`, or `kind: host`"
            findings.append(
                Finding(
                    rule=ids.CATALOG,
                    message="a host catalog has no server",
                    at=catalog.at,
                    help=help,
                )
            )
        catalogs[catalog.name] = catalog
    return catalogs


def _distinct_tools(catalogs: Iterable[Catalog], findings: list[Finding]) -> dict[str, Tool]:
    by_spelling: dict[str, Tool] = {}
    for catalog in catalogs:
        for tool in catalog.tools.values():
            first = by_spelling.setdefault(_as_hosts_see(tool.name), tool)
            if first is not tool:
                findings.append(_clash(first, tool))
            if tool.name in HOST_TOOLS:
                findings.append(_named_as_a_kind(tool))
    return {tool.name: tool for tool in by_spelling.values()}


def _named_as_a_kind(tool: Tool) -> Finding:
    """Report a tool named like `host/shell`, which the proof would take for the host's own."""
    return Finding(
        rule=ids.AMBIGUOUS_NAME,
        message=f"{quote(tool.name)} names both a tool of `{tool.catalog}` and a host's own tools",
        at=tool.at,
        help=f"give `{tool.catalog}` its own `prefix`, or take the tool out of the catalog",
        tool=tool.name,
    )


def _clash(first: Tool, second: Tool) -> Finding:
    if first.name == second.name:
        message = f"{quote(second.name)} is in both `{first.catalog}` and `{second.catalog}`"
    else:
        message = f"hosts would turn {quote(first.name)} and {quote(second.name)} into one name"
    if first.catalog == second.catalog:
        help = "remove one"
    else:
        help = f"give `{second.catalog}` its own `prefix`"
    related = (("the other is here", first.at),)
    return Finding(
        rule=ids.CATALOG,
        message=message,
        at=second.at,
        help=help,
        tool=second.name,
        related=related,
    )
