"""What `apply` removes with `--take-over`, and what it tells the user about their hosts."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ...deploy.layout import Body
from ...model.findings import Finding
from ...model.permissions import ServerEntry
from ...model.server import VARIABLE, server_texts
from ...model.surface import Files
from ...model.words import listing
from ..emit import own_server
from .beside import finding_about, is_replaced
from .coding_hosts import hosts_of, wanted_by
from .host_surface import gaps_that_matter
from .installed import InstalledHost, artifact_of, installed_hosts


def replaced_entries(body: Body, files: Files) -> list[ServerEntry]:
    return [each for each in _raw_entries(installed_hosts(body)) if is_replaced(each, body, files)]


def _raw_entries(hosts: Iterable[InstalledHost]) -> Iterable[ServerEntry]:
    """The servers that are no gateway. Each comes once, though two hosts may read it."""
    entries: dict[tuple[Path, tuple[str, ...]], ServerEntry] = {}
    for host in hosts:
        for server in host.other_servers():
            if artifact_of(server) is None:
                entries.setdefault((server.file.resolve(), server.key), server)
    return entries.values()


def ways_round(body: Body, files: Files, take_over: bool) -> Iterator[Finding]:
    """What `audit` would still fail on after `apply`, and what keeps the gateway from starting."""
    hosts = installed_hosts(body)
    findings: list[Finding] = []
    for server in _raw_entries(hosts):
        if not (take_over and is_replaced(server, body, files)):
            findings += filter(None, [finding_about(server, body, files)])
    for host in hosts:
        findings += gaps_that_matter(host.once_applied(files), body.agent.role)
        findings += host.shut_out()
    for finding in dict.fromkeys(findings):
        yield replace(finding, severity="warning").about(body.agent.name)


def advice(body: Body, changing: Collection[Path]) -> Iterator[str]:
    if not changing:
        return
    if unset := _unset_variables(body):
        yield f"set {listing(unset)} where the host starts: the gateway's servers need that"
    for _, host in hosts_of(body.agent):
        yield from host.write(wanted_by(body.agent.role)).advice


def _unset_variables(body: Body) -> set[str]:
    unset = set()
    for name in body.agent.role.by_server(body.toolbox):
        server = own_server(body.agent, name, body.toolbox.catalogs[name].server or {})
        for variable in VARIABLE.finditer("\n".join(server_texts(server))):
            if variable[2] is None and not os.environ.get(variable[1]):
                unset.add(variable[1])
    return unset
