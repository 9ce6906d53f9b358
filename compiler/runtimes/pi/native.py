"""Pi's `mcp.json`: which native MCP tools it registers, and how exposed."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...load.json_file import parse_json
from ...model.catalog import Server, Toolbox
from ...model.findings import BadInput
from ...resolve.toolbox import mangled
from .allowlist import matches
from .names import native_name

_STARTS = ("command", "args", "env", "cwd", "url", "headers")


class NativeServers(NamedTuple):
    """`uncatalogued` servers can show tools that no catalog lists."""

    exposures: Mapping[str, str]
    servers: Mapping[str, Server]
    uncatalogued: tuple[str, ...]


def entries(data: bytes | None) -> dict[str, dict[str, Any]]:
    """A file or an entry that Pi cannot read starts no server."""
    try:
        found = parse_json((data or b"{}").decode("utf-8-sig", "replace"), "").data
    except BadInput:
        return {}
    servers = found.get("mcpServers") if isinstance(found, dict) else None
    return (
        {name: entry for name, entry in servers.items() if isinstance(entry, dict)} if isinstance(servers, dict) else {}
    )


def native_servers(configured: Mapping[str, Mapping[str, Any]], toolbox: Toolbox) -> NativeServers:
    catalogs = {mangled(name): catalog for name, catalog in toolbox.catalogs.items()}
    exposures, servers, uncatalogued = {}, {}, []
    for name, entry in configured.items():
        if entry.get("enabled") is False or not ("command" in entry or "url" in entry):
            continue
        catalog = catalogs.get(mangled(name))
        servers[catalog.name if catalog else name] = {key: entry[key] for key in _STARTS if key in entry}
        default = entry.get("exposure", "codemode")
        own = entry["toolExposure"] if isinstance(entry.get("toolExposure"), dict) else {}
        patterns = {key: value for key, value in own.items() if "*" in key}
        tools = {tool.local for tool in catalog.tools.values() if not tool.gone} if catalog else set()
        for tool in tools | (own.keys() - patterns.keys()):
            by_pattern = (value for pattern, value in patterns.items() if matches(pattern, tool))
            exposures[native_name(name, tool)] = own[tool] if tool in own else next(by_pattern, default)
        if catalog is None and any(value != "hidden" for value in (default, *patterns.values())):
            uncatalogued.append(name)
    return NativeServers(exposures, servers, tuple(uncatalogued))
