"""What `apply` removes with `--take-over`, and what it tells the user about their hosts."""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from ...deploy.layout import Body
from ...model.findings import Finding
from ...model.server import VARIABLE, server_texts
from ...model.surface import Files
from ...model.words import listing
from ..emit import own_server
from .beside import finding_about, is_replaced, raw_entries
from .facts import hosts
from .host_audit import HostAudit
from .host_servers import HostServer
from .host_settings import closed_gates


def replaced_entries(body: Body, files: Files) -> list[HostServer]:
    return [each for each, host in raw_entries(body) if is_replaced(each, host, body, files)]


def ways_round(body: Body, files: Files, take_over: bool) -> Iterator[Finding]:
    """What `audit` would fail on, and what keeps the gateway from starting."""
    findings = []
    for server, host in raw_entries(body):
        if take_over and is_replaced(server, host, body, files):
            continue
        finding = finding_about(server, host, body, files)
        if finding and finding.severity == "error":
            findings.append(finding)
    for name in body.agent.hosts:
        faults = HostAudit(name, hosts()[name], body, findings=[]).faults()
        findings += [fault for fault in faults if fault.severity == "error"]
        findings += closed_gates(hosts()[name], body.folder, findings=[])
    for finding in findings:
        yield replace(finding, severity="warning").about(body.agent.name)


def advice(body: Body, changing: Collection[Path]) -> Iterator[str]:
    if not changing:
        return
    if unset := _unset_variables(body):
        yield f"set {listing(unset)} where the host starts: the gateway's servers need that"
    for name in body.agent.hosts:
        if hosts()[name].unattended:
            yield f"for an unattended run, {hosts()[name].unattended}"


def _unset_variables(body: Body) -> set[str]:
    unset = set()
    for name in body.agent.role.by_server(body.toolbox):
        server = own_server(body.agent, name, body.toolbox.catalogs[name].server or {})
        for variable in VARIABLE.finditer("\n".join(server_texts(server))):
            if variable[2] is None and not os.environ.get(variable[1]):
                unset.add(variable[1])
    return unset
