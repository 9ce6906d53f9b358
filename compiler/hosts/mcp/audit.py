"""Audits a gateway agent's hosts: is the gateway there, as whom, and what stands beside it?"""

import re
from collections.abc import Iterator
from pathlib import Path

from ...deploy.layout import Body
from ...deploy.stores import store_of
from ...enforce.plan import NO_PLAN, GatewayPlan, load_gateway
from ...formats.text import shown
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.permissions import ServerEntry
from ...model.words import listing, quote
from ..base import Live
from ..interface import Disk
from .beside import finding_about
from .facts import GATEWAY
from .gateway_line import command_words, gateway_line
from .host_surface import as_installed, gaps_that_matter
from .installed import InstalledHost, installed_hosts, location_of
from .named_tools import withheld_findings
from .other_hosts import other_host_findings
from .server_entries import field

_REFERENCE = re.compile(r"\$\{?(?:env:)?([A-Za-z_]\w*)")


def audit(body: Body, live: Live, disk: Disk | None = None) -> Live:
    """Adds to an artifact's surface what the hosts' files on disk make of it."""
    hosts = installed_hosts(body, disk)
    plan = _plan_in(live)
    findings: list[Finding] = []
    raw_stores: dict[tuple[Path, str], Path | None] = {}
    for host in hosts:
        for gateway in host.gateways():
            findings += _other_keys(gateway, body)
        for server in host.other_servers():
            findings += filter(None, [finding_about(server, body, plan)])
            if gateway_line(server) is None:
                store = store_of(server.name, server.written, body.folder)
                raw_stores[server.file, server.name] = store
        findings += _no_gateway(host, plan)
        findings += host.shut_out(each.name for each in host.gateways())
        findings += withheld_findings(host, plan)
        findings += gaps_that_matter(host.permissions, body.agent.role)
    findings += other_host_findings(body, disk)
    unreadable = [finding for host in hosts for finding in host.permissions.unreadable]
    about_agent = [finding.about(body.agent.name) for finding in findings]
    root = body.layout.artifacts.parent
    stores = [store_of(server.name, server.written, root) for server in live.surface.servers]
    by_host = {host.name: host.permissions for host in hosts}
    return live._replace(
        findings=list(dict.fromkeys([*unreadable, *about_agent])),
        stores=list(filter(None, [*stores, *raw_stores.values()])),
        surface=as_installed(live.surface, body, live.files, by_host) if hosts else live.surface,
    )


def _plan_in(live: Live) -> GatewayPlan:
    try:
        return load_gateway(live.files.get(GATEWAY, b""), GATEWAY)
    except BadInput:
        # The surface reports this file.
        return NO_PLAN


def _no_gateway(host: InstalledHost, plan: GatewayPlan) -> Iterator[Finding]:
    served = {line.server for line in map(gateway_line, host.gateways()) if line}
    missing = plan.servers.keys() - served
    if missing and None not in served and not host.permissions.unreadable:
        yield Finding(
            rule=ids.NO_GATEWAY,
            message=f"has no gateway for {listing(missing, 5)} in its host's config",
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
