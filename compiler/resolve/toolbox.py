"""Built-in and user catalogs to one toolbox."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..load.adapter_files import TOOL_NAME
from ..load.built_in import fixed
from ..load.catalog import built_in_catalogs
from ..model.catalog import ACCESS_CLASSES, EFFECTS, Catalog, Tool, Toolbox
from ..model.findings import Finding
from ..model.words import quote
from .selectors import Matcher

_NOT_PORTABLE = re.compile(r"[^A-Za-z0-9_]")


def mangled(name: str) -> str:
    """A name as the strictest hosts, Pi and Codex, rewrite it."""
    return _NOT_PORTABLE.sub("_", name)


def _as_hosts_see(name: str) -> str:
    """Gemini CLI also keeps only the two ends of a long name, after putting `mcp_amac_` before it."""
    plain = mangled(name)
    return plain if len(plain) <= 54 else f"{plain[:21]}...{plain[-30:]}"


def build_toolbox(own: Iterable[Catalog], findings: list[Finding]) -> Toolbox:
    catalogs = dict(built_in_catalogs())
    seen: dict[str, Catalog] = {}
    for catalog in own:
        if first := seen.get(mangled(catalog.name)):
            message = f"catalog {quote(catalog.name)} is defined twice"
            related = (("first defined here", first.at),)
            findings.append(Finding("catalog", message, catalog.at, "join or rename them", related=related))
            continue
        seen[mangled(catalog.name)] = catalog
        base = built_in_catalogs().get(catalog.name)
        catalogs[catalog.name] = merged = _tighten(base, catalog, findings) if base else catalog
        findings += _reserved(merged)
    tools = _tools(catalogs.values(), findings)
    sets = {name: members for catalog in catalogs.values() for name, members in _sets(catalog, findings)}
    match = Matcher(tools, sets, findings)
    reaches = {
        name: frozenset().union(*map(match, tool.reaches)) - {name} for name, tool in tools.items() if tool.reaches
    }
    return Toolbox(catalogs, tools, sets, reaches)


def _tighten(base: Catalog, own: Catalog, findings: list[Finding]) -> Catalog:
    for key, given, kept in (("kind", own.kind, base.kind), ("prefix", own.prefix, base.prefix or "")):
        if given not in (None, kept):
            message = f"the `{key}` of built-in catalog `{base.name}` cannot be changed"
            findings.append(Finding("catalog", message, own.at, f"remove `{key}`, or give the catalog a new name"))
    tools = dict(base.tools)
    for name, tool in own.tools.items():
        tools[name] = _tighten_tool(tools[name], tool, findings) if name in tools else tool
    sets = {key: base.sets.get(key, ()) + own.sets.get(key, ()) for key in (*base.sets, *own.sets)}
    return base._replace(tools=tools, sets=sets, server=own.server, at=own.at)


def _tighten_tool(base: Tool, own: Tool, findings: list[Finding]) -> Tool:
    def stricter(order: tuple[str, ...], old: str | None, new: str | None) -> str | None:
        if old and new and order.index(new) < order.index(old):
            message = f"built-in tool `{base.name}` is `{old}`, and cannot be loosened to `{new}`"
            findings.append(Finding("catalog", message, own.at, "remove the change", tool=base.name))
            return old
        return new or old

    return replace(
        own,
        access=stricter(ACCESS_CLASSES, base.access, own.access),
        effect=stricter(EFFECTS, base.effect, own.effect),
        summary=own.summary or base.summary,
        reaches=base.reaches + own.reaches,
        digest=own.digest or base.digest,
        size=own.size or base.size,
        listed_size=own.listed_size or base.listed_size,
    )


def _reserved(catalog: Catalog) -> Iterator[Finding]:
    """Names that a runtime would take for something else, so that the proof would be about the wrong tool."""
    adapter = fixed("adapter")
    prefixes = (fixed("pi")["mcp_prefix"], *([] if catalog.name == adapter["catalog"] else [adapter["prefix"]]))
    taken = {tool["name"] for tool in fixed("gateway").values()}
    if catalog.kind == "host" and catalog.server:
        yield Finding("catalog", "a host catalog has no server", catalog.at, "remove `server`, or `kind: host`")
    for name, tool in catalog.tools.items():
        if name.startswith(prefixes) or mangled(name) in taken:
            message = f"the name {quote(name)} is reserved by a runtime"
            yield Finding("catalog", message, tool.at, "give the catalog another `prefix`", tool=name)
        elif not tool.on_server and not TOOL_NAME.fullmatch(name):
            message = f"the adapter cannot list a host tool named {quote(name)}"
            yield Finding("catalog", message, tool.at, "it takes lower-case letters, digits and `_`", tool=name)


def _tools(catalogs: Iterable[Catalog], findings: list[Finding]) -> dict[str, Tool]:
    by_spelling: dict[str, Tool] = {}
    for catalog in catalogs:
        for tool in catalog.tools.values():
            first = by_spelling.setdefault(_as_hosts_see(tool.name), tool)
            if first is tool:
                continue
            if first.name == tool.name:
                message = f"{quote(tool.name)} is in both `{first.catalog}` and `{tool.catalog}`"
            else:
                message = f"hosts would turn {quote(first.name)} and {quote(tool.name)} into one name"
            help = "remove one" if first.catalog == tool.catalog else f"give `{tool.catalog}` its own `prefix`"
            related = (("the other is here", first.at),)
            findings.append(Finding("catalog", message, tool.at, help, tool=tool.name, related=related))
    return {tool.name: tool for tool in by_spelling.values()}


def _sets(catalog: Catalog, findings: list[Finding]) -> Iterator[tuple[str, frozenset[str]]]:
    # As in MCP, a tool is taken to be destructive until something says otherwise.
    standard = {"all": frozenset(catalog.tools)} | {
        effect: frozenset(name for name, tool in catalog.tools.items() if (tool.effect or EFFECTS[-1]) == effect)
        for effect in EFFECTS
    }
    sets = {f"{catalog.name}/{key}": members for key, members in standard.items()}
    yield from sets.items()
    match = Matcher(catalog.tools, sets, findings)
    for key, selectors in catalog.sets.items():
        if key in standard:
            at = selectors[0].at if selectors else catalog.at
            findings.append(Finding("catalog", f"set `{key}` always exists", at, "choose another name"))
        else:
            yield f"{catalog.name}/{key}", frozenset().union(*map(match, selectors))
