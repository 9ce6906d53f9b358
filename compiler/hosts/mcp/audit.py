"""A gateway agent's host: is the gateway there, as whom, and what stands beside it?"""

import re
from collections.abc import Iterator
from pathlib import Path

from ...deploy.layout import Body
from ...deploy.stores import store_of
from ...formats.text import shown
from ...model import ids
from ...model.findings import Finding, Location
from ...model.surface import Files
from ...model.words import quote
from ..base import Audit, Live
from .beside import finding_about, is_own_gateway, others
from .facts import Host, hosts
from .host_audit import HostAudit
from .host_servers import HostServer, host_servers
from .host_settings import closed_gates
from .host_surface import under_settings
from .other_hosts import other_host_findings

_REFERENCE = re.compile(r"\$\{?(?:env:)?([A-Za-z_]\w*)")


def audit(body: Body, live: Live) -> Audit:
    root = body.layout.artifacts.parent
    stores = [store_of(server.name, server.written, root) for server in live.surface.servers]
    unreadable: list[Finding] = []
    findings: list[Finding] = []
    raw_stores: dict[tuple[Path, str], Path | None] = {}
    in_force = {}
    for name in body.agent.hosts:
        host = hosts()[name]
        unread_here: list[Finding] = []
        servers = list(host_servers(host, body.folder, unread_here))
        findings += _server_findings(servers, host, body, live.files)
        if not unread_here and not any(is_own_gateway(each, host, body) for each in servers):
            findings.append(_no_gateway(body.folder / host.config))
        unreadable += unread_here
        findings += closed_gates(host, body.folder, unreadable)
        settings = HostAudit(name, host, body, unreadable)
        findings += settings.faults()
        in_force[name] = settings.settings_in_force() if settings.is_restricted else set()
        for server in servers:
            if server.artifact is None:
                store = store_of(server.name, server.entry, body.folder)
                raw_stores[server.file, server.name] = store
    findings += other_host_findings(body)
    about_agent = [finding.about(body.agent.name) for finding in findings]
    return Audit(
        findings=list(dict.fromkeys([*unreadable, *about_agent])),
        stores=list(filter(None, [*stores, *raw_stores.values()])),
        surface=under_settings(live.surface, in_force) if in_force else None,
    )


def _server_findings(
    servers: list[HostServer], host: Host, body: Body, files: Files
) -> Iterator[Finding]:
    for server in servers:
        if is_own_gateway(server, host, body):
            yield from _other_keys(server, body)
    for server in others(servers, host, body):
        if finding := finding_about(server, host, body, files):
            yield finding


def _no_gateway(config: Path) -> Finding:
    return Finding(
        rule=ids.NO_GATEWAY,
        message="has no gateway in its host's config",
        at=Location(shown(config)),
        help="run `amac apply`",
        severity="warning",
    )


def _other_keys(gateway: HostServer, body: Body) -> Iterator[Finding]:
    """The entry can hand the gateway another agent's key under the name of its own."""
    own_key = body.agent.key_env
    variables = gateway.entry.get("env")
    given = variables.get(own_key) if isinstance(variables, dict) else None
    words = [word for word in gateway.words if word.startswith(f"{own_key}=")]
    for name in _REFERENCE.findall(" ".join([str(given), *words])):
        if name != own_key and name in body.key_owners:
            message = f"is given `{name}`, the key of {quote(body.key_owners[name])}, as its own"
            yield Finding(
                rule=ids.PRIVILEGED_ROUTE,
                message=message,
                at=gateway.at,
                help="run `amac apply --force`",
            )
