"""An agent's gateway in the config of a host that the policy does not name for it, or no longer."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ...deploy.layout import Body
from ...deploy.receipt import as_received, read_receipt
from ...deploy.records import Share
from ...formats.text import shown
from ...model import ids
from ...model.findings import Finding, Location
from ...model.host_tools import HOST_TOOLS
from .beside import is_own_gateway
from .entry import is_own_file, receipt_of
from .facts import ENTRY_NAME, Host, hosts
from .host_servers import HostServer, host_servers


def _gateways(body: Body) -> Iterator[tuple[str, Host, HostServer]]:
    seen = {os.path.realpath(body.folder / hosts()[name].config) for name in body.agent.hosts}
    for name, host in hosts().items():
        config = os.path.realpath(body.folder / host.config)
        if config in seen or not os.path.exists(config):
            continue
        seen.add(config)
        for server in host_servers(host, body.folder, findings=[]):
            if os.path.realpath(server.file) == config and is_own_gateway(server, host, body):
                yield name, host, server


def other_host_findings(body: Body) -> Iterator[Finding]:
    """That host's own tools are outside the proof, which matters if the role holds some back."""
    role = body.agent.role
    is_restricted = any(kind in role.denies or kind in role.asks for kind in HOST_TOOLS)
    for name, _, server in _gateways(body):
        yield Finding(
            rule=ids.HOST_SETTINGS,
            message=f"has its gateway in the config of {name}, which is not among its hosts",
            at=Location(shown(server.file)),
            help=f"add `{name}` to its `host`, or remove the entry, as `amac apply` does with its own",
            severity="error" if is_restricted else "warning",
        )


def shares_from_git(body: Body) -> dict[Path, Share]:
    """amac's part in the files of dropped hosts. A fresh clone has no ledger that says so."""
    if not body.agent.portable:
        return {}
    agent = body.agent.name
    received = read_receipt(receipt_of(body))
    shares: dict[str, Share] = {}
    for _, host, server in _gateways(body):
        if server.key != (host.servers, ENTRY_NAME):
            continue
        for file in {host.config, *(switch.file for switch in (*host.deny, *host.ask))}:
            share = Share(agent=agent, kind="entries", comments=file in host.comments)
            if file == host.config:
                share = replace(share, key=host.servers, names=(ENTRY_NAME,), made="section")
            if file in received:
                share = as_received(share, received[file])
            if file in host.own_files and is_own_file(body.folder / file):
                shares[file] = Share(agent=agent)
            elif share.names or share.settings:
                shares[file] = share
    paths = {body.folder / file: share for file, share in shares.items()}
    return {path.resolve(): share for path, share in paths.items() if body.holds(path)}
