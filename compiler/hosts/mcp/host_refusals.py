"""What an agent's roles ask that its hosts cannot enforce. That is an error, never ignored."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...model import ids
from ...model.boundaries import Boundary
from ...model.catalog import Toolbox
from ...model.findings import Finding, Location
from ...model.host_tools import HOST_TOOLS
from ...model.permissions import Permission
from ...model.roles import Agent, Role, Statement
from ...model.words import listing, quote
from ..interface import Refusal
from ..restrict import refuse
from .coding_hosts import HOST_NAMES, host_named, hosts_of
from .host_wanted import wanted_by, wanted_on


def restrict_to_hosts(agent: Agent, toolbox: Toolbox) -> tuple[Agent, list[Finding]]:
    """What is refused leaves the agent, so that the proof does not report it again."""
    refused = {name: _Refused(name, agent, toolbox) for name, _ in hosts_of(agent)}
    role, findings = agent.role, []
    statements = {"deny": role.denies, "ask": role.asks}
    dropped: set[Location | None] = set()
    for (key, message, help), tools in _on_tools(agent, refused).items():
        findings += refuse(tools, statements[key], message, help)
        dropped.update(statements[key][tool].at for tool in tools if tool in HOST_TOOLS)
    if dropped:
        role = replace(role, denies=_kept(role.denies, dropped), asks=_kept(role.asks, dropped))
    if on_boundaries := list(_on_boundaries(agent, refused, toolbox)):
        role = replace(role, boundary_statements=())
    if on_helpers := list(_on_helpers(agent, refused)):
        agent = replace(agent, helpers={})
    if role is not agent.role:
        agent = replace(agent, role=role)
    return agent, [*findings, *on_boundaries, *on_helpers]


def _kept(written: Mapping[str, Statement], dropped: set[Location | None]) -> dict[str, Statement]:
    return {tool: each for tool, each in written.items() if each.at not in dropped}


class _Refused:
    """What one host refuses of the agent's own role, and of each helper's."""

    def __init__(self, name: str, agent: Agent, toolbox: Toolbox) -> None:
        host, wanted = host_named(name), wanted_on(name, agent, toolbox)
        self.runs_guard = host.HABITS.runs_guard
        self.own = list(host.write(replace(wanted, helpers={})).refused)
        self.of_helper: dict[str, list[Refusal]] = {}
        for helper, permissions in wanted.helpers.items():
            with_it = host.write(replace(wanted, helpers={helper: permissions})).refused
            self.of_helper[helper] = [each for each in with_it if each not in self.own]


def _on_tools(
    agent: Agent, refused: Mapping[str, _Refused]
) -> Mapping[tuple[str, str, str], list[str]]:
    """The refused tools, by their key in the role, the message and the help."""
    tools: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for wanted in wanted_by(agent.role).rules:
        if not agent.hosts and wanted.enforced_by == "host":
            message = f"has no `host`, so nothing enforces `{wanted.decision}` on {{}}"
            help = f"give it a `body`, and as `host` one of {listing(HOST_NAMES)}"
            tools[wanted.decision, message, help].append(wanted.tool)
    for name, host in refused.items():
        for rule, reason in host.own:
            if not isinstance(rule, Permission):
                continue
            message = f"runs on {name}, which cannot enforce `{rule.decision}` on {{}}"
            help = f"{reason}; remove it, or use another host"
            if rule.enforced_by == "gateway":
                message = f"runs on {name}, which cannot show the gateway's question before a call of {{}}"
                help = "deny them instead, or use another host"
            tools[rule.decision, message, help].append(rule.tool)
    return tools


def _on_boundaries(
    agent: Agent, refused: Mapping[str, _Refused], toolbox: Toolbox
) -> Iterator[Finding]:
    role = agent.role
    keys = {each.key.partition(".")[0]: each.at for each in reversed(role.boundary_statements)}
    for key, at in keys.items():
        if not agent.hosts and not _gateway_holds(key, role, toolbox):
            yield _unenforceable(f"has no `host`, so nothing enforces `{key}`", at, _use_a_host())
        for name in (name for name, host in refused.items() if not host.runs_guard):
            yield _unenforceable(f"runs on {name}, which cannot enforce `{key}`", at, _use_a_host())
    for name, host in refused.items():
        for rule, reason in host.own:
            if isinstance(rule, Boundary) and rule.key != "own":
                message = f"runs on {name}, which cannot enforce {_in_words(rule)}"
                at_rule = role.boundary_at(rule.key, "".join(rule.patterns[:1]))
                yield _unenforceable(message, at_rule, f"{reason}; remove it, or use another host")


def _gateway_holds(key: str, role: Role, toolbox: Toolbox) -> bool:
    """Whether the role has a server's tool that the key is about."""
    tools = [toolbox.tools[name] for name in role.grants]
    if key == "web":
        return any(tool.urls for tool in tools)
    return key == "files" and any(toolbox.catalogs[each.catalog].is_file_server for each in tools)


def _on_helpers(agent: Agent, refused: Mapping[str, _Refused]) -> Iterator[Finding]:
    if not agent.helpers:
        return
    at = agent.setting_at("helpers")
    if not agent.hosts:
        yield _unenforceable("has no `host`, so nothing enforces `helpers`", at, _use_a_host())
    for helper, role in agent.helpers.items():
        for limit in role.limits:
            if limit not in agent.role.limits and not limit.tools.isdisjoint(role.grants):
                message = f"has helper {quote(helper)}, whose own `limits` nothing enforces"
                help = "the gateway cannot tell who calls: give the limit to the agent's role too"
                yield _unenforceable(message, limit.at, help)
    for name, host in refused.items():
        if not host.runs_guard:
            message = f"runs on {name}, which cannot enforce `helpers`"
            yield _unenforceable(message, at, _use_a_host())
        for helper, refusals in host.of_helper.items():
            for reason in dict.fromkeys(each.reason for each in refusals):
                rules = [_in_words(each.rule) for each in refusals if each.reason == reason]
                message = f"runs on {name}, which cannot enforce {', '.join(rules[:3])} "
                message += f"for helper {quote(helper)}"
                yield _unenforceable(message, at, f"{reason}; remove it, or use another host")


def _in_words(rule: Permission | Boundary) -> str:
    if isinstance(rule, Permission):
        return f"`{rule.decision}` on {quote(rule.tool)}"
    return quote(f"{rule.key}: {', '.join(rule.patterns) or '[]'}")


def _use_a_host() -> str:
    able = [name for name in HOST_NAMES if host_named(name).HABITS.runs_guard]
    return f"remove it, or use a `host` that runs amac's guard: {listing(able)}"


def _unenforceable(message: str, at: Location | None, help: str) -> Finding:
    return Finding(rule=ids.UNENFORCEABLE, message=message, at=at, help=help)
