"""Audits a gateway agent's hosts: is the gateway there, as whom, and what stands beside it?"""

import re
from collections.abc import Iterator
from pathlib import Path

from ...deploy.layout import Body
from ...deploy.stores import store_of
from ...formats.text import shown
from ...model import ids
from ...model.findings import Finding, Location
from ...model.permissions import ServerEntry
from ...model.words import quote
from ..base import Live
from .beside import finding_about
from .host_surface import gaps_that_matter, under_permissions
from .installed import InstalledHost, artifact_of, command_words, installed_hosts, location_of
from .other_hosts import other_host_findings
from .server_entries import field

_REFERENCE = re.compile(r"\$\{?(?:env:)?([A-Za-z_]\w*)")


def audit(body: Body, live: Live) -> Live:
    """Adds to an artifact's surface what the hosts' files on disk make of it."""
    hosts = installed_hosts(body)
    findings: list[Finding] = []
    raw_stores: dict[tuple[Path, str], Path | None] = {}
    for host in hosts:
        for gateway in host.gateways():
            findings += _other_keys(gateway, body)
        for server in host.other_servers():
            findings += filter(None, [finding_about(server, body, live.files)])
            if artifact_of(server) is None:
                store = store_of(server.name, server.written, body.folder)
                raw_stores[server.file, server.name] = store
        findings += _no_gateway(host)
        findings += host.shut_out()
        findings += gaps_that_matter(host.permissions, body.agent.role)
    findings += other_host_findings(body)
    unreadable = [finding for host in hosts for finding in host.permissions.unreadable]
    about_agent = [finding.about(body.agent.name) for finding in findings]
    root = body.layout.artifacts.parent
    stores = [store_of(server.name, server.written, root) for server in live.surface.servers]
    by_host = {host.name: host.permissions for host in hosts}
    return live._replace(
        findings=list(dict.fromkeys([*unreadable, *about_agent])),
        stores=list(filter(None, [*stores, *raw_stores.values()])),
        surface=under_permissions(live.surface, by_host) if hosts else live.surface,
    )


def _no_gateway(host: InstalledHost) -> Iterator[Finding]:
    if not host.gateways() and not host.permissions.unreadable:
        yield Finding(
            rule=ids.NO_GATEWAY,
            message="has no gateway in its host's config",
            at=Location(shown(host.gateway_file)),
            help="run `amac apply`",
            severity="warning",
        )


def _other_keys(gateway: ServerEntry, body: Body) -> Iterator[Finding]:
    """Finds an entry that hands the gateway another agent's key under the name of its own."""
    own_key = body.agent.key_env
    variables = field(gateway, "env")
    given = variables.get(own_key) if isinstance(variables, dict) else None
    words = [word for word in command_words(gateway) if word.startswith(f"{own_key}=")]
    for name in _REFERENCE.findall(" ".join([str(given), *words])):
        if name != own_key and name in body.key_owners:
            message = f"is given `{name}`, the key of {quote(body.key_owners[name])}, as its own"
            yield Finding(
                rule=ids.PRIVILEGED_ROUTE,
                message=message,
                at=location_of(gateway),
                help="run `amac apply --force`",
            )
