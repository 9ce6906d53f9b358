"""What stops `apply` in a body, and what it tells the user about their hosts."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...deploy.layout import Body
from ...enforce.plan import GatewayPlan, load_gateway
from ...formats.text import read_bytes, shown
from ...model import ids
from ...model.findings import BadInput, Finding, Location, has_errors
from ...model.permissions import ServerEntry
from ...model.server import VARIABLE, server_texts
from ...model.surface import Files
from ...model.words import listing
from .beside import catalog_replacing, finding_about, is_served_raw
from .coding_hosts import hosts_of
from .entry_env import entry_env
from .facts import GATEWAY
from .host_config import questions
from .host_settings import settings_for
from .host_surface import gaps_that_matter
from .host_wanted import wanted_on
from .installed import InstalledHost, installed_hosts
from .named_tools import withheld_findings
from .old_names import lost_rules
from .places import Place, places_on
from .stand_ins import entry_settings


def ways_round(body: Body, files: Files, take_over: bool) -> Iterator[Finding]:
    """Warns of what `audit` would still report. Raises for what `apply` must not leave."""
    hosts, plan = installed_hosts(body), load_gateway(files[GATEWAY], GATEWAY)
    findings: list[Finding] = []
    for host in hosts:
        places = places_on(host, hosts, body, plan)
        names = [place.name for place in places]
        entries = entry_settings(host, hosts, body, plan)
        after = host.with_settings([*entries, *settings_for(body, files, host.name)])
        findings += _raw_servers(host, names, body, plan, take_over)
        findings += lost_rules(host, places, after, plan)
        findings += map(_as_warning, gaps_that_matter(after, body.agent.role))
        findings += host.shut_out(names)
        findings += withheld_findings(host, plan)
        findings += _asked_twice(host, places, plan)
    findings = [finding.about(body.agent.name) for finding in dict.fromkeys(findings)]
    if has_errors(findings):
        raise BadInput(*findings)
    yield from findings


def _raw_servers(
    host: InstalledHost, names: Sequence[str], body: Body, plan: GatewayPlan, take_over: bool
) -> Iterator[Finding]:
    """A server never stays beside its own gateway: it is taken over, or `apply` stops."""
    for server in host.other_servers(names):
        is_replaced = catalog_replacing(server, body, plan) is not None
        finding = finding_about(server, body, plan)
        if finding and not (is_replaced and take_over):
            stops = is_replaced or is_served_raw(server, body, plan)
            yield finding if stops else _as_warning(finding)


def _asked_twice(
    host: InstalledHost, places: Sequence[Place], plan: GatewayPlan
) -> Iterator[Finding]:
    for place in places:
        tools = plan.tools.destinations.values()
        asked = [tool.name for tool in tools if tool.server == place.server and tool.ask]
        entry = place.present or ServerEntry(name=place.name, settings={})
        _, twice = questions(host.name, entry, host.permissions, asked)
        if twice:
            yield Finding(
                rule=ids.HOST_SETTINGS,
                message=f"needs two answers for {listing(twice, 5)}: to a rule of {host.name}, "
                "and to the gateway",
                at=Location(shown(host.gateway_file)),
                help="remove the host's rule, or take the tools out of the role's `ask`",
                severity="warning",
            )


def _as_warning(finding: Finding) -> Finding:
    return replace(finding, severity="warning")


def advice(body: Body, changing: Collection[Path]) -> Iterator[str]:
    if not changing:
        return
    if unset := set(_unset_variables(body)):
        yield f"set {listing(unset)} where the host starts: the gateway's servers need that"
    for name, host in hosts_of(body.agent):
        yield from host.write(wanted_on(name, body.agent, body.toolbox)).advice


def _unset_variables(body: Body) -> Iterator[str]:
    plan = load_gateway(read_bytes(body.artifact / GATEWAY), GATEWAY)
    hosts = installed_hosts(body)
    for place in (place for host in hosts for place in places_on(host, hosts, body, plan)):
        server = plan.servers[place.server]
        env = entry_env(place.present, server, body.agent.key_env)
        for variable in VARIABLE.finditer("\n".join(server_texts(server))):
            name = variable[1]
            is_in_entry = name in env and name not in str(env[name])
            if variable[2] is None and not (is_in_entry or os.environ.get(name)):
                yield name
