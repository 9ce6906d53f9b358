"""An agent's gateway in the config of a host that the policy does not name for it, or no longer."""

import os
from collections.abc import Iterator

from ...deploy.layout import Body
from ...model import ids
from ...model.findings import Finding
from ...model.permissions import ServerEntry
from ..interface import Disk
from .coding_hosts import HOST_NAMES, hosts_of
from .fit import fit_of
from .installed import InstalledHost, location_of


def gateways_elsewhere(
    body: Body, disk: Disk | None = None
) -> Iterator[tuple[InstalledHost, ServerEntry]]:
    seen = {os.path.realpath(body.folder / fit_of(name).file) for name, _ in hosts_of(body.agent)}
    for name in HOST_NAMES:
        file = os.path.realpath(body.folder / fit_of(name).file)
        if file in seen or not os.path.exists(file):
            continue
        seen.add(file)
        host = InstalledHost(name, body, disk)
        yield from ((host, each) for each in host.gateways() if os.path.realpath(each.file) == file)


def other_host_findings(body: Body, disk: Disk | None = None) -> Iterator[Finding]:
    """Reports each such config, since that host's own tools are outside the proof."""
    for host, server in gateways_elsewhere(body, disk):
        yield Finding(
            rule=ids.HOST_SETTINGS,
            message=f"has its gateway in the config of {host.name}, which is not among its hosts",
            at=location_of(server),
            help=f"add `{host.name}` to its `host`, or remove the entry, as `amac apply` does with its own",
        )
