"""gateway.json. The proof and the gateway both read it here, so they cannot disagree on what it says."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..model.catalog import Server
from ..model.findings import BadInput, Finding
from ..model.words import quote
from .json_file import parse_json
from .schema import validate
from .text import decode


class Route(NamedTuple):
    server: str
    name: str
    digest: str | None


class GatewayPlan(NamedTuple):
    servers: Mapping[str, Server]
    direct: tuple[str, ...]
    on_demand: tuple[str, ...]
    routes: Mapping[str, Route]


def load_gateway(data: bytes, file: str) -> GatewayPlan:
    document = parse_json(decode(data, file), file)
    value = document.data
    # The long parts are plain enough to pass by eye; jsonschema takes the rest, and explains any fault.
    brief = value | {"direct": [], "on_demand": [], "tools": {}} if _plain(value) else value
    if problems := validate(document._replace(data=brief), "gateway"):
        raise BadInput(*problems)
    routes = {name: Route(**route) for name, route in value["tools"].items()}
    listed = [*value["direct"], *value["on_demand"]]
    if sorted(listed) != sorted(routes):
        message = "`direct` and `on_demand` must name each entry of `tools` once"
        raise BadInput(Finding("schema", message, document.at("tools")))
    for name, route in routes.items():
        if route.server not in value["servers"]:
            raise BadInput(Finding("schema", f"no server {quote(route.server)}", document.at("tools", name)))
    return GatewayPlan(value["servers"], tuple(value["direct"]), tuple(value["on_demand"]), routes)


def _plain(value: Any) -> bool:
    if not isinstance(value, dict) or not isinstance(value.get("tools"), dict):
        return False
    lists = (value.get("direct"), value.get("on_demand"))
    return all(isinstance(names, list) and set(map(type, names)) <= {str} for names in lists) and all(
        isinstance(route, dict)
        and tuple(route) == Route._fields
        and isinstance(route["server"], str)
        and isinstance(route["name"], str)
        and isinstance(route["digest"], str | None)
        for route in value["tools"].values()
    )
