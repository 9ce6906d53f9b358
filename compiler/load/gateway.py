"""gateway.json. The proof and the gateway both read it here, so they cannot disagree on what it says.

Agents of one role differ only in the file's head, which has their own key and store. So a file that is plainly
well formed is read in two halves, and the long second half once for all of them. Any other goes to jsonschema.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ..model.catalog import Server
from ..model.findings import BadInput, Finding
from ..model.words import quote
from .json_file import parse_json
from .schema import validate
from .text import decode

# No JSON string holds a raw line break, so if both halves parse, the whole means what they do.
_SEAM = b'\n  "direct": '
_SETTING = re.compile(r"[A-Za-z_][A-Za-z0-9_]*"), re.compile(r"[A-Za-z0-9_-]+")


class Route(NamedTuple):
    server: str
    name: str
    digest: str | None


# Compared by identity, so that what is derived from it can be cached.
@dataclass(frozen=True, eq=False)
class GatewayTools:
    direct: tuple[str, ...]
    on_demand: tuple[str, ...]
    routes: Mapping[str, Route]
    servers: frozenset[str]


class GatewayPlan(NamedTuple):
    servers: Mapping[str, Server]
    tools: GatewayTools


def load_gateway(data: bytes, file: str) -> GatewayPlan:
    head, _, tail = data.partition(_SEAM)
    tools, servers = _plain_tools(tail), _plain_servers(head)
    if tools and servers is not None and tools.servers <= servers.keys():
        return GatewayPlan(servers, tools)

    document = parse_json(decode(data, file), file)
    if problems := validate(document, "gateway"):
        raise BadInput(*problems)
    tools = _tools(document.data)
    if tools is None:
        message = "`direct` and `on_demand` must name each entry of `tools` once"
        raise BadInput(Finding("schema", message, document.at("tools")))
    entries = document.data["servers"]
    if unknown := tools.servers.difference(entries):
        raise BadInput(Finding("schema", f"no server {quote(min(unknown))}", document.at("servers")))
    return GatewayPlan(
        {name: {k: v for k, v in entry.items() if v is not None} for name, entry in entries.items()}, tools
    )


def _tools(value: Any) -> GatewayTools | None:
    routes = {name: Route(**route) for name, route in value["tools"].items()}
    if sorted([*value["direct"], *value["on_demand"]]) != sorted(routes):
        return None
    servers = frozenset(route.server for route in routes.values())
    return GatewayTools(tuple(value["direct"]), tuple(value["on_demand"]), routes, servers)


def _object_with(data: bytes, *keys: str) -> Any:
    try:
        value = parse_json(decode(data, ""), "").data
    except BadInput:
        return None
    return value if isinstance(value, dict) and tuple(value) == keys else None


def _texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


@lru_cache(maxsize=256)
def _plain_tools(tail: bytes) -> GatewayTools | None:
    value = _object_with(b"{" + _SEAM + tail, "direct", "on_demand", "tools")
    if not (value and _texts(value["direct"]) and _texts(value["on_demand"]) and isinstance(value["tools"], dict)):
        return None
    for route in value["tools"].values():
        if not isinstance(route, dict) or tuple(route) != Route._fields:
            return None
        if not _texts([route["server"], route["name"]]) or not isinstance(route["digest"], str | None):
            return None
    return _tools(value)


def _plain_servers(head: bytes) -> dict[str, Server] | None:
    value = _object_with(head + _SEAM + b"0}", "format_version", "servers", "direct")
    if not value or repr(value["format_version"]) != "1" or not isinstance(value["servers"], dict):
        return None
    entries = value["servers"]
    plain = all(
        isinstance(entry, dict) and all(map(_plain_setting, entry, entry.values())) for entry in entries.values()
    )
    return entries if plain else None


def _plain_setting(key: str, value: Any) -> bool:
    if key in ("env", "headers"):
        well_named = _SETTING[key == "headers"].fullmatch
        return isinstance(value, dict) and all(map(well_named, value)) and _texts(list(value.values()))
    return _texts(value) if key == "args" else key in ("command", "url", "store") and _texts([value]) and bool(value)
