"""What the gateway keeps of a server's list: the granted tools, each judged by itself."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from mcp.shared.inbound import find_invalid_x_mcp_header
from mcp_types import Tool

from ..catalog.tool_list import Definition, definition_digest, marks_of, needs_task

# Well inside what the SDKs' parsers take.
_DEEPEST_DEFINITION = 100
# Claude Code keeps this many bytes.
_LONGEST_DESCRIPTION = 2048


class Listed(NamedTuple):
    """`fault` is why the tool cannot be called."""

    definition: Definition
    digest: str
    marks: frozenset[str] = frozenset()
    fault: str | None = None


def granted_definitions(
    items: Iterable[Any], granted: Collection[str], mirrors_arguments: bool
) -> dict[str, Listed]:
    """The granted tools in a server's list, by its names for them. Other items are ignored."""
    found: dict[str, Listed] = {}
    for item in items:
        name = item.get("name") if isinstance(item, dict) else None
        if not isinstance(name, str) or name not in granted:
            continue
        if name in found:
            found[name] = found[name]._replace(fault="its server lists it twice")
        elif is_deeper(item, _DEEPEST_DEFINITION):
            found[name] = Listed(
                definition={}, digest="", fault="its definition is nested too deeply"
            )
        else:
            found[name] = Listed(
                definition=item,
                digest=definition_digest(item),
                marks=marks_of(item),
                fault=_fault(item, mirrors_arguments),
            )
    return found


def _fault(definition: Definition, mirrors_arguments: bool) -> str | None:
    if needs_task(definition):
        return "its server runs it only as a task, which the gateway does not offer"
    if mirrors_arguments and find_invalid_x_mcp_header(definition.get("inputSchema")):
        return "its definition has an invalid `x-mcp-header`"
    return None


def hosts_accept(definition: Definition) -> bool:
    """Whether it is well formed. A host that finds one malformed tool drops the whole list."""
    try:
        Tool.model_validate(definition, by_name=False, strict=True)
    except ValueError:
        return False
    schema = definition["inputSchema"]
    properties, required = schema.get("properties", {}), schema.get("required", [])
    if not isinstance(properties, dict) or not isinstance(required, list):
        return False
    if not all(isinstance(each, dict) for each in properties.values()):
        return False
    return schema.get("type") == "object" and all(isinstance(name, str) for name in required)


def with_meta(definition: Definition, key: str, is_set: bool) -> Definition:
    """The definition with a mark in its `_meta`, or without it."""
    meta = {name: each for name, each in (definition.get("_meta") or {}).items() if name != key}
    if is_set:
        meta[key] = True
    others = {name: each for name, each in definition.items() if name != "_meta"}
    return others | {"_meta": meta} if meta else others


def with_conditions(definition: Definition, conditions: Sequence[str]) -> Definition:
    """Adds a tool's limits to its description: at the start, if a host would cut off the end."""
    if not conditions:
        return definition
    parts = [str(definition.get("description") or "")]
    parts.append(f"A call is refused unless {' and '.join(conditions)}.")
    if len("\n\n".join(parts).encode()) > _LONGEST_DESCRIPTION:
        parts.reverse()
    return definition | {"description": "\n\n".join(filter(None, parts))}


def is_deeper(value: Any, levels: int) -> bool:
    level = [value]
    for _ in range(levels):
        inner: list[Any] = []
        for each in level:
            if isinstance(each, dict):
                inner += each.values()
            elif isinstance(each, list):
                inner += each
        if not inner:
            return False
        level = inner
    return True
