"""Reads a catalog file: its tools, sets and server."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from ..formats.built_in import CATALOGS, data_folder
from ..formats.document import Document
from ..formats.schema import schema, validate
from ..formats.secrets import without_sources
from ..formats.yaml_file import parse_yaml
from ..model import ids
from ..model.catalog import MAX_TOOLS, PLACES, Catalog, Tool, Word
from ..model.findings import BUILT_IN, BadInput, Finding
from ..model.words import nearest, quote
from .more_commands import read_commands
from .places import guessed_places, outer_name
from .server import read_server


def load_catalog(data: bytes, file: str, findings: list[Finding]) -> Catalog:
    """Parse and check a catalog. No finding quotes a line that seems to hold a secret."""
    problems: list[Finding] = []
    try:
        document = parse_yaml(data, file, schema("catalog"), problems)
        problems += validate(document, schema("catalog"))
    except BadInput as error:
        raise BadInput(*without_sources([*problems, *error.findings])) from None
    if "catalog" not in document.data:
        raise BadInput(*without_sources(problems))
    catalog = _catalog(document, built_in_catalogs().get(document.data["catalog"]), problems)
    findings += without_sources(problems)
    return catalog


@cache
def built_in_catalogs() -> dict[str, Catalog]:
    """Load the built-in catalogs without validating them, which the tests do."""
    catalogs = {}
    for name in CATALOGS:
        data = (data_folder("catalogs") / f"{name}.yaml").read_bytes()
        document = parse_yaml(data, f"{BUILT_IN}{name}.yaml", schema("catalog"), [])
        catalogs[name] = _catalog(document, built_in=None, findings=[])
    return catalogs


def _catalog(document: Document, built_in: Catalog | None, findings: list[Finding]) -> Catalog:
    data = document.data
    kind, prefix, inherited_server = data.get("kind"), data.get("prefix"), None
    if built_in:
        kind, prefix, inherited_server = built_in.kind, built_in.prefix, built_in.server

    tools = {}
    for local, entry in (data.get("tools") or {}).items():
        name = (prefix or "") + local
        tool = _tool(document, name, local, entry or {}, on_server=kind != "host")
        tools[name] = _with_places(
            tool, entry or {}, built_in.tools.get(name) if built_in else None
        )
        findings += _unknown_marks(tools[name], document)
    if sum(not tool.gone for tool in tools.values()) > MAX_TOOLS:
        findings.append(
            Finding(
                rule=ids.LIMIT,
                message=f"the catalog has more than {MAX_TOOLS:,} tools",
                at=document.key_at("tools"),
                help="remove the tools that no agent needs",
            )
        )

    sets = {key: document.words(data["sets"], "sets", key) for key in data.get("sets") or {}}
    return Catalog(
        name=data["catalog"],
        kind=data.get("kind"),
        prefix=data.get("prefix"),
        tools=tools,
        sets=sets,
        server=read_server(document, inherited_server, findings),
        at=document.at("catalog"),
        instructions_digest=data.get("instructions_digest"),
        stateless=data.get("stateless", False),
        commands=read_commands(document, findings),
    )


def _tool(
    document: Document, name: str, local: str, entry: dict[str, Any], on_server: bool
) -> Tool:
    reaches: tuple[Word, ...] = ()
    if "reaches" in entry:
        reaches = document.words(entry, "tools", local, "reaches")
    return Tool(
        name=name,
        local=local,
        catalog=document.data["catalog"],
        on_server=on_server,
        at=document.key_at("tools", local),
        access=entry.get("access"),
        effect=entry.get("effect"),
        summary=entry.get("summary") or "",
        reaches=reaches,
        digest=entry.get("digest"),
        size=entry.get("size"),
        listed_size=entry.get("listed_size"),
        gone=entry.get("gone", False),
        changed=entry.get("changed", False),
        client_side=entry.get("client_side", False),
        marks=frozenset(filter(None, entry.get("marks", ()))),
        arguments=_names(entry["arguments"]) if "arguments" in entry else None,
    )


def _with_places(tool: Tool, entry: dict[str, Any], built_in: Tool | None) -> Tool:
    """Take each of `PLACES` that the entry writes, and guess the others from the arguments' names.

    Arguments that the built-in tool has are already marked there, or left unmarked on purpose.
    """
    written = {place: _names(entry[place]) for place in PLACES if place in entry}
    arguments = tool.arguments or ()
    settled = {outer_name(name, arguments) for names in written.values() for name in names}
    if built_in:
        settled.update(built_in.arguments or ())
    places = guessed_places(tool.local, arguments, settled) | written
    if not any(places.values()):
        return tool
    return replace(tool, paths=places["paths"], urls=places["urls"], roots=places["roots"])


def _unknown_marks(tool: Tool, document: Document) -> Iterator[Finding]:
    """A misspelt mark would leave the real argument unmarked."""
    if tool.arguments is None:
        return
    for place, names in tool.places.items():
        for name in names:
            if outer_name(name, tool.arguments) not in tool.arguments:
                yield Finding(
                    rule=ids.CATALOG,
                    message=f"{quote(tool.name)} has no argument {quote(name)}",
                    at=document.key_at("tools", tool.local, place),
                    help=nearest(name, tool.arguments, f"take it out of `{place}`"),
                )


def _names(written: list[str | None]) -> tuple[str, ...]:
    return tuple(sorted({name for name in written if name is not None}))
