"""Lays a user's catalog over the built-in of its name. It may add and tighten, but not loosen."""

from dataclasses import replace

from ..model import ids
from ..model.catalog import ACCESS_CLASSES, EFFECTS, Catalog, Tool
from ..model.findings import Finding
from .places import with_places_of


def tightened(built_in: Catalog, own: Catalog, findings: list[Finding]) -> Catalog:
    if own.kind not in (None, built_in.kind):
        findings.append(_cannot_change("kind", own))
    if own.prefix not in (None, built_in.prefix or ""):
        findings.append(_cannot_change("prefix", own))
    if own.stateless:
        findings.append(_cannot_change("stateless", own))
    tools = dict(built_in.tools)
    for name, tool in own.tools.items():
        if name in tools:
            tools[name] = _tightened_tool(tools[name], tool, findings)
        else:
            tools[name] = tool
    sets = dict(built_in.sets)
    for name, selectors in own.sets.items():
        sets[name] = sets.get(name, ()) + selectors
    return built_in._replace(
        tools=tools,
        sets=sets,
        server=own.server,
        at=own.at,
        commands=own.commands,
        instructions_digest=own.instructions_digest,
    )


def _cannot_change(key: str, own: Catalog) -> Finding:
    message = f"the `{key}` of built-in catalog `{own.name}` cannot be changed"
    return Finding(
        rule=ids.CATALOG,
        message=message,
        at=own.at,
        help=f"remove `{key}`, or give the catalog a new name",
    )


def _tightened_tool(built_in: Tool, own: Tool, findings: list[Finding]) -> Tool:
    def stricter(order: tuple[str, ...], old: str | None, new: str | None) -> str | None:
        if old and new and order.index(new) < order.index(old):
            message = f"built-in tool `{own.name}` is `{old}`, and cannot be loosened to `{new}`"
            findings.append(
                Finding(
                    rule=ids.CATALOG,
                    message=message,
                    at=own.at,
                    help="remove the change",
                    tool=own.name,
                )
            )
            return old
        return new or old

    return replace(
        with_places_of(built_in, own),
        access=stricter(ACCESS_CLASSES, built_in.access, own.access),
        effect=stricter(EFFECTS, built_in.effect, own.effect),
        other_effects=built_in.effects,
        summary=own.summary or built_in.summary,
        reaches=built_in.reaches + own.reaches,
        client_side=own.client_side or built_in.client_side,
        digest=own.digest or built_in.digest,
        size=own.size or built_in.size,
        listed_size=own.listed_size or built_in.listed_size,
        arguments=built_in.arguments if own.arguments is None else own.arguments,
    )
