"""What a policy may ask of an agent's hosts."""

import os
from collections.abc import Iterator, Sequence

from ...model import ids
from ...model.findings import Finding
from ...model.host_tools import HOST_TOOLS, SHELL
from ...model.roles import Agent, Role
from ...model.words import listing, nearest, quote
from .coding_hosts import HOST_NAMES, hosts_of
from .fit import fit_of


def host_faults(agents: Sequence[Agent]) -> Iterator[Finding]:
    for agent in agents:
        for finding in _own_faults(agent):
            yield finding.about(agent.name)
    yield from _shared_configs(agents)


def _own_faults(agent: Agent) -> Iterator[Finding]:
    if agent.hosts:
        yield from _hidden_kinds(agent.role)
        yield from _kinds_left_unsaid(agent.role)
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


def _kinds_left_unsaid(role: Role) -> Iterator[Finding]:
    """Reports a role that seems to grant only some kinds, since a host gives all that are not denied."""
    granted = {each.selector: each for each in role.grants.values() if each.portable}
    has_commands = any(key == "commands.otherwise" for key, _ in role.boundaries)
    if not granted or SHELL in granted or has_commands:
        return
    if unsaid := sorted(set(HOST_TOOLS).difference(granted, role.denies, role.asks)):
        yield Finding(
            rule=ids.UNENFORCEABLE,
            message=f"is granted {listing(granted)}, and its host also gives it {listing(unsaid)}",
            at=granted[min(granted)].at,
            help=f"add `deny: [{', '.join(unsaid)}]`, or grant those too",
        )


def _shared_configs(agents: Sequence[Agent]) -> Iterator[Finding]:
    """Reports two agents that would read one config, and so get each other's tools."""
    readers: dict[str, Agent] = {}
    for agent in agents:
        if not agent.body:
            continue
        for name, _ in hosts_of(agent):
            config = os.path.normpath(os.path.join(agent.body, fit_of(name).file))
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
