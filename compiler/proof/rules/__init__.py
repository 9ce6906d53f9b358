"""One module a rule. Each has `check(case, graph, rules)`, which yields the rule's breaches."""

from . import ama_inactive, cap, denied_tool, policy_rule, privileged_route, ungranted_tool, unreachable

RULES = {
    "cap": cap,
    "ama-inactive": ama_inactive,
    "unreachable": unreachable,
    "ungranted-tool": ungranted_tool,
    "privileged-route": privileged_route,
    "denied-tool": denied_tool,
    "policy-rule": policy_rule,
}
