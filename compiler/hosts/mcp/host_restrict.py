"""What a policy may ask of an agent's hosts."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...model import ids
from ...model.findings import Finding, Location
from ...model.host_tools import HOST_TOOLS
from ...model.permissions import Permission
from ...model.roles import Agent, Role, Statement
from ...model.words import listing, nearest, quote
from ..restrict import refuse
from .coding_hosts import HOST_NAMES, hosts_of, place_of_gateway, wanted_by


def host_faults(agents: Sequence[Agent]) -> Iterator[Finding]:
    for agent in agents:
        for finding in _own_faults(agent):
            yield finding.about(agent.name)
    yield from _shared_configs(agents)


def _own_faults(agent: Agent) -> Iterator[Finding]:
    if agent.hosts:
        yield from _hidden_kinds(agent.role)
    for word in agent.written.hosts if agent.written else ():
        if word.text not in HOST_NAMES:
            help = nearest(word.text, HOST_NAMES, f"use one of {listing(HOST_NAMES)}")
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
    """Reports a selector that looks like a kind, and is a set of a catalog named `host`."""
    for statement in dict.fromkeys([*role.denies.values(), *role.asks.values()]):
        if statement.selector in HOST_TOOLS and not statement.portable:
            yield Finding(
                rule=ids.AMBIGUOUS_NAME,
                message=f"keeps its host's own tools: {quote(statement.selector)} is a set of catalog `host`",
                at=statement.at,
                help="rename the catalog",
            )


def _shared_configs(agents: Sequence[Agent]) -> Iterator[Finding]:
    """Reports two agents that would read one config, and so get each other's tools."""
    readers: dict[str, Agent] = {}
    for agent in agents:
        if not agent.body:
            continue
        for _, host in hosts_of(agent):
            config = os.path.normpath(os.path.join(agent.body, place_of_gateway(host).file))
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
    """Reports what the agent's hosts cannot enforce.

    A refused statement about a kind leaves the role, so that the proof does not report it again.
    """
    role = agent.role
    statements = {"deny": role.denies, "ask": role.asks}
    findings = []
    dropped: set[Location | None] = set()
    for (key, message, help), tools in _refusals(agent).items():
        findings += refuse(tools, statements[key], message, help)
        dropped.update(statements[key][tool].at for tool in tools if tool in HOST_TOOLS)
    if not dropped:
        return agent, findings

    def kept(written: Mapping[str, Statement]) -> dict[str, Statement]:
        return {tool: each for tool, each in written.items() if each.at not in dropped}

    role = replace(role, denies=kept(role.denies), asks=kept(role.asks))
    return replace(agent, role=role), findings


def _refusals(agent: Agent) -> Mapping[tuple[str, str, str], list[str]]:
    """The refused tools, by their key in the role, the message and the help."""
    wanted = wanted_by(agent.role)
    tools: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for rule in wanted.rules:
        if not agent.hosts and rule.enforced_by == "host":
            message = f"has no `host`, so nothing enforces `{rule.decision}` on {{}}"
            help = f"give it a `body`, and as `host` one of {listing(HOST_NAMES)}"
            tools[rule.decision, message, help].append(rule.tool)
    for name, host in hosts_of(agent):
        for rule, reason in host.write(wanted).refused:
            assert isinstance(rule, Permission)
            message = f"runs on {name}, which cannot enforce `{rule.decision}` on {{}}"
            help = f"{reason}; remove it, or use another host"
            if rule.enforced_by == "gateway":
                message = f"runs on {name}, which cannot show the gateway's question before a call of {{}}"
                help = "deny them instead, or use another host"
            tools[rule.decision, message, help].append(rule.tool)
    return tools
