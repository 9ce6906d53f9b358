"""Pi's `mcp.json`: which servers it starts, and which of their tools it registers how."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ...catalog.identity import catalog_of
from ...catalog.toolbox import mangled
from ...deploy.shared_store import unwrapped
from ...formats.json_file import parse_json
from ...model.catalog import Catalog, Toolbox
from ...model.findings import BadInput
from ...model.server import SECTIONS, Server, hands_on
from ...model.surface import ServerUse
from .allowlist import matches
from .facts import NATIVE_MCP
from .names import is_native, native_name

_STARTS = ("command", "args", "env", "cwd", "url", "headers")
_ACTIVE = re.compile(r"\$([$!])|\$([A-Za-z_][A-Za-z0-9_]*)")

Entries = Mapping[str, Mapping[str, Any]]


class NativeServers(NamedTuple):
    """The mappings are by Pi's name for a tool. `uncatalogued` servers can show any tool."""

    exposures: dict[str, str]
    calls: dict[str, tuple[str, str]]
    policy_names: dict[str, str]
    servers: list[ServerUse]
    uncatalogued: list[str]


def entries(data: bytes | None) -> dict[str, dict[str, Any]]:
    """The servers' entries by name, without any that Pi cannot read."""
    try:
        found = parse_json((data or b"{}").decode("utf-8-sig", "replace"), "").data
    except BadInput:
        return {}
    servers = found.get("mcpServers") if isinstance(found, dict) else None
    if not isinstance(servers, dict):
        return {}
    return {name: entry for name, entry in servers.items() if isinstance(entry, dict)}


def native_servers(configured: Entries, toolbox: Toolbox) -> NativeServers:
    started = {name: entry for name, entry in configured.items() if _starts(entry)}
    found = NativeServers(exposures={}, calls={}, policy_names={}, servers=[], uncatalogued=[])
    # A name that no entry is behind yet is taken to be that of a catalog's server.
    taken = set(map(mangled, started))
    for catalog_name, names in names_by_catalog(toolbox).items():
        if mangled(catalog_name) not in taken:
            found.policy_names.update(names)
    for name, entry in started.items():
        _add_server(found, name, entry, toolbox)
    return found


@lru_cache(maxsize=4)
def names_by_catalog(toolbox: Toolbox) -> dict[str, dict[str, str]]:
    """The policy's name for each of Pi's, if every entry were named after its catalog."""
    found: dict[str, dict[str, str]] = {}
    for tool in filter(is_native, toolbox.tools.values()):
        found.setdefault(tool.catalog, {})[native_name(tool.catalog, tool.local)] = tool.name
    return found


def _starts(entry: Mapping[str, Any]) -> bool:
    return entry.get("enabled") is not False and ("command" in entry or "url" in entry)


def _add_server(
    found: NativeServers, name: str, entry: Mapping[str, Any], toolbox: Toolbox
) -> None:
    written = {key: value for key, value in unwrapped(entry).items() if key in _STARTS}
    settings = _meaning(written)
    same_name = (each for each in toolbox.catalogs if mangled(each) == mangled(name))
    catalog = catalog_of(next(same_name, name), settings, toolbox)
    server = ServerUse(
        name=name,
        catalog=catalog.name if catalog else None,
        written=written,
        settings=_with_inherited(settings, catalog),
        file=NATIVE_MCP,
    )
    found.servers.append(server)

    default = entry.get("exposure", "codemode")
    chosen = entry["toolExposure"] if isinstance(entry.get("toolExposure"), dict) else {}
    patterns = {key: value for key, value in chosen.items() if "*" in key}
    installed = chosen.keys() - patterns.keys()
    # The entry's own catalog comes last, so that its name for a tool is the one that stays.
    for each in (*toolbox.twins.get(catalog.name, ()), catalog.name) if catalog else ():
        for tool in toolbox.catalogs[each].tools.values():
            found.policy_names[native_name(name, tool.local)] = tool.name
            if not tool.gone:
                installed.add(tool.local)
    for local in installed:
        by_pattern = (value for pattern, value in patterns.items() if matches(pattern, local))
        found.exposures[native_name(name, local)] = chosen.get(local, next(by_pattern, default))
        found.calls[native_name(name, local)] = (name, local)
    if catalog is None and any(value != "hidden" for value in (default, *patterns.values())):
        found.uncatalogued.append(name)


def _meaning(written: Mapping[str, Any]) -> dict[str, Any]:
    """The entry in a catalog's notation. A value of the wrong type stays visible, as text."""
    settings: dict[str, Any] = {}
    for key, value in written.items():
        if key == "args":
            settings[key] = list(map(str, value)) if isinstance(value, list) else [str(value)]
        elif key in SECTIONS:
            items = value.items() if isinstance(value, dict) else [(key, value)]
            settings[key] = {name: _value_meaning(str(text)) for name, text in items}
        else:
            settings[key] = str(value)
    return settings


def _value_meaning(text: str) -> str:
    """A value in a catalog's notation.

    To Pi `$NAME` is a variable too, `$$` and `$!` are text, and a leading `!` runs a command.
    """
    meaning = _ACTIVE.sub(lambda match: match[1] or "${" + match[2] + "}", text)
    if text.startswith("!"):
        return f"the output of {meaning[1:]}"
    return meaning


def _with_inherited(settings: dict[str, Any], catalog: Catalog | None) -> Server:
    """Adds the variables that the catalog only hands on, since Pi's servers inherit them all."""
    described = catalog.server if catalog and catalog.server else {}
    result = dict(settings)
    for section in SECTIONS:
        for name, text in described.get(section, {}).items():
            if hands_on(name, text):
                result[section] = {name: text, **result.get(section, {})}
    return result
