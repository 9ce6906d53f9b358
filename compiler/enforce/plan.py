"""Reads and validates gateway.json, for both the proof and the gateway.

The published schema is for editors and other programs. A test holds it to the types here.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

import msgspec

from ..formats.text import BOM, decode
from ..model import ids
from ..model.findings import BadInput, Finding
from ..model.limits import ABOUT_NUMBERS, AS_JSON, DEFAULT_FLOOR, NO_TERMS, Limit, Terms
from ..model.server import Server
from ..model.words import quote

_Text = Annotated[str, msgspec.Meta(min_length=1)]
_VariableName = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*\Z")]
_HeaderName = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_-]+\Z")]
_WholeSeconds = Annotated[int, msgspec.Meta(gt=0, le=86400)]
_Seconds = Annotated[float, msgspec.Meta(ge=0.01, le=86400)]


class _Limit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    argument: str
    kind: Literal["under", "not_under", "hosts", "starts_with", "one_of", "at_most", "at_least"]
    values: Annotated[tuple[str | int | float | bool, ...], msgspec.Meta(min_length=1)]
    base: str = "."
    floor: int | float = DEFAULT_FLOOR

    def __post_init__(self) -> None:
        kinds = {type(value) for value in self.values}
        if self.kind in ABOUT_NUMBERS and (len(self.values) > 1 or not kinds <= {int, float}):
            raise ValueError(f"`{self.kind}` takes one number")
        if self.kind not in AS_JSON and kinds != {str}:
            raise ValueError(f"`{self.kind}` takes text")

    def as_limit(self) -> Limit:
        values = tuple(map(str, self.values))
        if self.kind in AS_JSON:
            values = tuple(json.dumps(value, ensure_ascii=False) for value in self.values)
        return Limit(self.argument, self.kind, values, self.base, self.floor)


class Destination(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Where a call goes: a server, its name for the tool, and the definition that is pinned.

    `paths`, `urls` and `roots` are the arguments that `files` and `web` bind. `effect` is written
    only beside those, and is the strictest that the tool has.
    """

    server: str
    name: str
    digest: str | None
    marks: frozenset[Literal["needs-person", "read-only"]] = frozenset()
    arguments: tuple[str, ...] | None = None
    limits: tuple[_Limit, ...] = ()
    ask: bool = False
    until: date | None = None
    paths: tuple[str, ...] = ()
    urls: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()
    effect: Literal["read", "write", "destructive"] = "destructive"

    @property
    def terms(self) -> Terms:
        if self.arguments is None and not (self.limits or self.ask or self.until):
            return NO_TERMS
        limits = tuple(limit.as_limit() for limit in self.limits)
        return Terms(limits=limits, arguments=self.arguments, asks=self.ask, until=self.until)


class _Server(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    args: list[str] | None = None
    command: _Text = ""
    env: dict[_VariableName, str] | None = None
    headers: dict[_HeaderName, str] | None = None
    url: _Text = ""
    store: str | None = None
    auth: Literal["oauth"] | None = None
    timeout: _WholeSeconds | _Seconds | None = None
    instructions_digest: str | None = None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    """Agents of one role differ only in `servers`, so the rest is decoded once for all of them."""

    format_version: Literal[1]
    servers: dict[str, _Server]
    direct: msgspec.Raw
    on_demand: msgspec.Raw
    tools: msgspec.Raw


class _Tools(msgspec.Struct):
    direct: tuple[str, ...]
    on_demand: tuple[str, ...]
    tools: dict[str, Destination]


# Compared by identity, so that what is derived from it can be cached.
@dataclass(frozen=True, eq=False)
class GatewayTools:
    direct: tuple[str, ...]
    on_demand: tuple[str, ...]
    destinations: Mapping[str, Destination]
    servers: frozenset[str]


class GatewayPlan(NamedTuple):
    servers: Mapping[str, Server]
    tools: GatewayTools


NO_PLAN = GatewayPlan(servers={}, tools=GatewayTools((), (), {}, frozenset()))


def load_gateway(data: bytes, file: str) -> GatewayPlan:
    """Raises BadInput, which points at the top-level key that holds the fault."""
    try:
        found = msgspec.json.decode(data.removeprefix(BOM), type=_File)
        tools = _tools(bytes(found.direct), bytes(found.on_demand), bytes(found.tools))
        if unknown := tools.servers.difference(found.servers):
            raise ValueError(f"no server {quote(min(unknown))} - at `$.servers`")
    except (ValueError, RecursionError) as error:
        raise _located(str(error), data, file) from None
    return GatewayPlan(servers=msgspec.to_builtins(found.servers), tools=tools)


@lru_cache(maxsize=256)
def _tools(direct: bytes, on_demand: bytes, tools: bytes) -> GatewayTools:
    parts = {"direct": direct, "on_demand": on_demand, "tools": tools}
    found = msgspec.convert({key: msgspec.json.decode(raw) for key, raw in parts.items()}, _Tools)
    if sorted(found.direct + found.on_demand) != sorted(found.tools):
        raise ValueError("`direct` and `on_demand` must name each tool once - at `$.tools`")
    servers = frozenset(destination.server for destination in found.tools.values())
    return GatewayTools(found.direct, found.on_demand, found.tools, servers)


def _located(message: str, data: bytes, file: str) -> BadInput:
    from ..formats.json_file import parse_json

    # If the file is not JSON, this raises an error with its line.
    document = parse_json(decode(data, file), file)
    at = document.at(*re.findall(r"`\$\.(\w+)", message)[-1:])
    return BadInput(Finding(rule=ids.SCHEMA, message=message[:1].lower() + message[1:], at=at))
