"""The servers that an agent's hosts start beside its gateway, and those that it replaces."""

import os
import re
from collections.abc import Iterator, Sequence

from ...catalog.identity import same_program, same_server
from ...catalog.toolbox import mangled
from ...deploy.layout import Body
from ...enforce.plan import load_gateway
from ...formats.built_in import CATALOGS
from ...model import ids
from ...model.catalog import Catalog
from ...model.findings import Finding, Severity
from ...model.host_tools import HOST_TOOLS
from ...model.server import Server
from ...model.surface import Files
from ...model.words import quote
from .facts import GATEWAY, Host, hosts
from .host_entry import NotAdoptable, as_catalog_server, catalog_name
from .host_servers import HostServer, host_servers


def is_own_gateway(server: HostServer, host: Host, body: Body) -> bool:
    artifact = server.artifact
    if artifact is None:
        return False
    if host.folder:
        artifact = artifact.replace(host.folder, str(body.folder))
    return os.path.realpath(body.folder / artifact) == os.path.realpath(body.artifact)


def others(servers: Sequence[HostServer], host: Host, body: Body) -> Iterator[HostServer]:
    gateways = [server for server in servers if is_own_gateway(server, host, body)]
    names = {gateway.name for gateway in gateways if gateway.is_own}
    for server in servers:
        # The body's own entry replaces one of the same name further off.
        is_replaced = not server.is_own and server.name in names and server.file.suffix != ".md"
        if server not in gateways and not is_replaced:
            yield server


def finding_about(server: HostServer, host: Host, body: Body, files: Files) -> Finding | None:
    """A catalogued server, or another agent's gateway, is a way round the policy.

    Any other is merely outside it, unless the role holds back host tools whose work it might do.
    """
    role = body.agent.role
    is_restricted = any(kind in role.denies or kind in role.asks for kind in HOST_TOOLS)
    message = f"has server {quote(server.name)} registered beside the gateway, "
    message += "where the policy does not bind it"
    help = "remove the entry; to keep the server, import its catalog and grant its tools"
    severity: Severity = "error"
    if server.artifact is not None or is_catalogued(server, body):
        if is_replaced(server, host, body, files):
            help = "run `amac apply --take-over`, which removes the entry"
    elif is_restricted and server.is_own:
        message += ", and it may do the work of the host's tools that the role holds back"
    elif is_restricted or server.is_own:
        severity = "warning"
    else:
        return None
    return Finding(
        rule=ids.BESIDE_GATEWAY, message=message, at=server.at, help=help, severity=severity
    )


def raw_entries(body: Body) -> Iterator[tuple[HostServer, Host]]:
    """Each once, though two hosts may read it. `audit` reports the files that cannot be read."""
    seen = set()
    for name in body.agent.hosts:
        host = hosts()[name]
        for server in host_servers(host, body.folder, findings=[]):
            if server.artifact is None and (server.file.resolve(), server.key) not in seen:
                seen.add((server.file.resolve(), server.key))
                yield server, host


def is_replaced(server: HostServer, host: Host, body: Body, files: Files) -> bool:
    """Whether it stands in a config of the body's own, and the policy governs that very server."""
    if not server.is_own or server.file.suffix == ".md" or server.artifact is not None:
        return False
    try:
        adopted = as_catalog_server(server, host)
    except NotAdoptable:
        return False
    for catalog in body.toolbox.catalogs.values():
        if catalog.server is None:
            continue
        has_its_name = catalog_name(server.name) in (catalog.name, _without_number(catalog.name))
        if has_its_name:
            is_same = same_program(adopted.server, catalog.server)
        else:
            is_same = not adopted.secrets and _is_alike(adopted.server, catalog.server)
        if is_same and (catalog.name not in CATALOGS or _is_served(catalog, files)):
            return True
    return False


def _without_number(name: str) -> str:
    return re.sub(r"-[0-9]+$", "", name)


def _is_alike(raw: Server, catalogued: Server) -> bool:
    """With another plain value in a variable, one program may serve other data."""
    plain = {item for item in raw.get("env", {}).items() if "${" not in item[1]}
    return same_server(raw, catalogued) and plain <= catalogued.get("env", {}).items()


def _is_served(catalog: Catalog, files: Files) -> bool:
    return catalog.name in load_gateway(files[GATEWAY], GATEWAY).servers


def is_catalogued(server: HostServer, body: Body) -> bool:
    return any(_describes(catalog, server) for catalog in body.toolbox.catalogs.values())


def _describes(catalog: Catalog, server: HostServer) -> bool:
    """By name, by the scope of its package, or as the same program, also behind a wrapper."""
    if catalog.server is None:
        return False
    if mangled(server.name) == mangled(catalog.name) or f"@{catalog.name}/" in repr(server.entry):
        return True
    if same_program(server.settings, catalog.server):
        return True
    words = server.words
    for position, word in enumerate(words[1:], 1):
        if word.startswith(("http://", "https://")):
            wrapped = same_program({"url": word}, catalog.server)
        else:
            wrapped = same_server({"command": word, "args": words[position + 1 :]}, catalog.server)
        if wrapped:
            return True
    return False
