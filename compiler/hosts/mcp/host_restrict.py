"""What a policy may ask of an agent's hosts."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...model import ids
from ...model.findings import Finding
from ...model.host_tools import HOST_TOOLS
from ...model.roles import Agent, Role, Statement
from ...model.words import listing, nearest, quote
from ..restrict import refuse
from .facts import hosts


def host_faults(agents: Sequence[Agent]) -> Iterator[Finding]:
    for agent in agents:
        for finding in _own_faults(agent):
            yield finding.about(agent.name)
    yield from _shared_configs(agents)


def _own_faults(agent: Agent) -> Iterator[Finding]:
    if agent.hosts:
        yield from _hidden_kinds(agent.role)
    for word in agent.written.hosts if agent.written else ():
        if word.text not in hosts():
            help = nearest(word.text, hosts(), f"use one of {listing(hosts())}")
            message = f"has unknown host {quote(word.text)}"
            yield Finding(rule=ids.POLICY, message=message, at=word.at, help=help)
    if agent.hosts and not agent.body:
        help = "add `body`, the folder in which the host runs"
        at = agent.setting_at("host")
        yield Finding(rule=ids.POLICY, message="has a host and no body", at=at, help=help)
    if agent.portable and not agent.hosts:
        help = "add `host` and `body`, or remove it"
        at = agent.setting_at("portable")
        yield Finding(rule=ids.POLICY, message="is portable and has no host", at=at, help=help)
    if agent.portable and os.path.isabs(os.path.expanduser(agent.body or "")):
        message = "is portable, and its body is a path on this machine"
        help = "write `body` relative to the policy"
        yield Finding(rule=ids.POLICY, message=message, at=agent.setting_at("body"), help=help)


def _hidden_kinds(role: Role) -> Iterator[Finding]:
    """A catalog named `host` keeps its sets, so a selector can look like a kind and not be one."""
    for statement in dict.fromkeys([*role.denies.values(), *role.asks.values()]):
        if statement.selector in HOST_TOOLS and not statement.portable:
            yield Finding(
                rule=ids.AMBIGUOUS_NAME,
                message=f"keeps its host's own tools: {quote(statement.selector)} is a set of catalog `host`",
                at=statement.at,
                help="rename the catalog",
                severity="warning",
            )


def _shared_configs(agents: Sequence[Agent]) -> Iterator[Finding]:
    """Two agents that read one config would each get the other's tools. `apply` follows links too."""
    readers: dict[str, Agent] = {}
    for agent in agents:
        if not agent.body:
            continue
        for name in filter(hosts().__contains__, agent.hosts):
            config = os.path.normpath(os.path.join(agent.body, hosts()[name].config))
            first = readers.setdefault(os.path.expanduser(config), agent)
            if first is not agent:
                yield Finding(
                    rule=ids.BODY,
                    message=f"{quote(first.name)} and {quote(agent.name)} would both read {quote(config)}",
                    at=agent.setting_at("host"),
                    help="give each a folder of its own, or make them one agent with a list as `host`",
                    agent=agent.name,
                    related=(("the other is here", first.setting_at("host")),),
                )


def restrict_to_hosts(agent: Agent) -> tuple[Agent, list[Finding]]:
    """What is refused leaves the role, so that the proof does not report it a second time."""
    role = agent.role
    denies, findings = _enforced(role.denies, "deny", agent)
    asks, refusals = _enforced(role.asks, "ask", agent)
    findings += refusals
    for name in agent.hosts:
        if name in hosts() and not hosts()[name].elicits:
            message = (
                f"runs on {name}, which cannot show the gateway's question before a call of {{}}"
            )
            help = "deny them instead, or use another host"
            findings += refuse(role.asks.keys() & role.grants.keys(), role.asks, message, help)
    if not findings:
        return agent, []
    return replace(agent, role=replace(role, denies=denies, asks=asks)), findings


def _enforced(
    statements: Mapping[str, Statement], key: str, agent: Agent
) -> tuple[Mapping[str, Statement], list[Finding]]:
    kinds = [kind for kind in HOST_TOOLS if kind in statements]
    findings = []
    refused = set()
    if not agent.hosts:
        refused.update(kinds)
        message = f"has no `host`, so nothing enforces `{key}` on {{}}"
        help = f"give it a `body`, and as `host` one of {listing(hosts())}"
        findings += refuse(kinds, statements, message, help)
    for name in filter(hosts().__contains__, agent.hosts):
        host = hosts()[name]
        switches = host.deny if key == "deny" else host.ask
        able = {f"host/{kind}" for switch in switches for kind in switch.kinds}
        unable = set(kinds) - able
        refused |= unable
        message = f"runs on {name}, which cannot enforce `{key}` on {{}}"
        help = "remove it, or use another host"
        if host.limits:
            help = f"{host.limits}; {help}"
        findings += refuse(unable, statements, message, help)
    if not refused:
        return statements, []
    places = {statements[kind].at for kind in refused}
    return {tool: each for tool, each in statements.items() if each.at not in places}, findings
