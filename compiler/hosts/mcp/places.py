"""Where each of an agent's gateways stands in a host's config: in its server's own entry, if it has one."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...deploy.layout import Body
from ...enforce.plan import GatewayPlan
from ...model import ids
from ...model.findings import BadInput, Finding
from ...model.permissions import ServerEntry
from ...model.setting import Key
from ...model.words import listing, quote
from .beside import catalog_replacing
from .facts import ENTRY_NAME
from .gateway_line import gateway_line
from .installed import InstalledHost, file_in, location_of


class Place(NamedTuple):
    """`server` is a catalog's name, and `present` the entry that is there now."""

    server: str
    file: str
    key: Key
    present: ServerEntry | None = None

    @property
    def name(self) -> str:
        return self.key[-1]


def places_on(
    host: InstalledHost, hosts: Sequence[InstalledHost], body: Body, plan: GatewayPlan
) -> list[Place]:
    """Hosts that read one file must agree on it, so each also has the places that the others need."""
    places = {(each.file, each.key): each for each in _places(host, body, plan)}
    for other in hosts:
        if other is not host and other.fit.file == host.fit.file:
            shared = [each for each in _places(other, body, plan) if each.file == host.fit.file]
            places = {(each.file, each.key): each for each in shared} | places
    return list(places.values())


def _places(host: InstalledHost, body: Body, plan: GatewayPlan) -> Iterator[Place]:
    taken = set()
    for entry in host.own_entries():
        server = _server_in(entry, host, body, plan)
        if server in plan.servers:
            taken.add(server)
            yield Place(server, file_in(body, entry.file), entry.key, entry)
    for server in plan.servers:
        if server not in taken:
            yield Place(server, host.fit.file, (host.fit.key, server))


def _server_in(entry: ServerEntry, host: InstalledHost, body: Body, plan: GatewayPlan) -> str:
    """The catalog whose gateway the entry is, or is to become. Empty for any other entry."""
    line = gateway_line(entry)
    if line is None:
        return catalog_replacing(entry, body, plan) or ""
    # After a project has moved or an agent was renamed, its entries name an artifact that is gone.
    is_stale = not os.path.exists(host.artifact_of(entry) or "")
    is_ours = host.is_gateway(entry) or is_stale or entry.name == line.server
    return (line.server or "") if is_ours else ""


def whole_gateway(host: InstalledHost) -> ServerEntry | None:
    """The one entry for all servers that an earlier release's `apply` wrote."""
    for entry in host.own_entries():
        line = gateway_line(entry)
        is_in_place = (entry.file, entry.key) == (host.gateway_file, (host.fit.key, ENTRY_NAME))
        if line and line.server is None and is_in_place:
            return entry
    return None


def leaving(host: InstalledHost, body: Body, plan: GatewayPlan) -> Iterator[ServerEntry]:
    """The entries that go: of servers of which the agent has no tool, and the one for all servers."""
    for entry in host.own_entries():
        server = _server_in(entry, host, body, plan)
        if server and server not in plan.servers and not (entry.is_off and not gateway_line(entry)):
            yield entry
    yield from filter(None, [whole_gateway(host)])


def refuse_clashes(
    host: InstalledHost, places: Sequence[Place], gone: Sequence[ServerEntry]
) -> None:
    """Raises if a new entry would overwrite another server, or hide those at the top of its file."""
    new = {place.key for place in places if place.present is None and place.file == host.fit.file}
    staying = [each for each in host.own_entries() if each.file == host.gateway_file]
    staying = [each for each in staying if each not in gone]
    for entry in staying:
        if entry.key in new:
            message = f"the entry {quote(entry.name)} is not the server of the catalog with that "
            message += "name, and the gateway needs its place"
            raise _stop(entry, message, "rename the entry or the catalog, or remove the entry")
    # Some hosts read servers at the top of a file only while it lacks the usual key.
    if new and staying and all(len(each.key) == 1 for each in staying):
        names, key = listing((each.name for each in staying), 3), quote(host.fit.key)
        message = f"the file has {names} at its top, which a host may stop reading "
        message += f"once the gateway is added under {key}"
        raise _stop(staying[0], message, f"move the servers under {key}")


def _stop(entry: ServerEntry, message: str, help: str) -> BadInput:
    return BadInput(Finding(rule=ids.SCHEMA, message=message, at=location_of(entry), help=help))
