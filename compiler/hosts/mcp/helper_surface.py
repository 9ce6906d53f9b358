"""What a host's subagent is left of its parent's tools, by the guard and by the host's own rules."""

from collections.abc import Mapping
from dataclasses import replace

from ...model.catalog import Toolbox
from ...model.host_tools import AGENTS
from ...model.permissions import Permissions, matches
from ...model.surface import Access, Spawning, Surface
from ..guard_parse import GuardRules, GuardText
from ..guard_read import for_helpers, under_rules

_LENIENT_FIRST = ("allow", "ask", "deny")


def helper_surface(
    name: str,
    parent: Surface,
    text: GuardText | None,
    by_host: Mapping[str, Permissions],
    toolbox: Toolbox,
) -> Surface:
    """With no rule that binds it, it has all that its parent has."""
    rules = text.helpers.get(name) if text else None
    surface = replace(parent, guard=None)
    if text and rules and parent.guard:
        # The gateway cannot tell who calls, so it holds a helper only to the parent's boundaries.
        hosts = [for_helpers(host._replace(binds_servers=False)) for host in parent.guard.hosts]
        surface = under_rules(parent, text, rules, hosts, toolbox)
    accesses = set()
    for access in surface.accesses:
        on_hosts = [each for host, each in by_host.items() if access.host in (None, host)]
        decisions = [_decision(access, name, rules, each) for each in on_hosts]
        decision = min(decisions, key=_LENIENT_FIRST.index, default="allow")
        if decision != "deny":
            accesses.add(access.asking() if decision == "ask" else access)
    spawning = Spawning(tool=AGENTS) if any(each.tool == AGENTS for each in accesses) else None
    return replace(surface, accesses=frozenset(accesses), spawning=spawning)


def _decision(access: Access, helper: str, rules: GuardRules | None, host: Permissions) -> str:
    """The strictest word of one host's rules for the helper, and of the guard on a server's tool."""
    server, tool = access.calls or (None, access.tool)
    native = host.helpers.get(helper, Permissions()).rules
    decisions: list[str] = [
        rule.decision for rule in native if rule.server == server and matches(rule.tool, tool)
    ]
    if server and rules and rules.calls is not None and host.hook and host.hook.sees_helpers:
        decisions.append(rules.calls.get(f"{server}/{tool}", "deny"))
    return max(decisions, key=_LENIENT_FIRST.index, default="allow")
