"""The sets that span catalogs: `host/KIND`, and the policy's own `policy/NAME`."""

from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ..model import host_tools, ids
from ..model.catalog import Toolbox
from ..model.findings import Finding
from ..model.policy import SetSpec
from ..model.words import quote
from .selectors import Matcher

# The built-in tools of each kind. Every other host's are behind the one name.
_BUILT_IN = {
    host_tools.SHELL: ("bash", "bg_run", "powershell"),
    host_tools.READ: ("read", "grep", "find", "ls"),
    host_tools.WRITE: ("edit", "write"),
    host_tools.WEB: ("web_search", "fetch_content", "get_search_content", "source_check"),
    host_tools.AGENTS: ("subagent", "get_subagent_result", "steer_subagent"),
}


def add_host_sets(sets: dict[str, frozenset[str]], covers: dict[str, frozenset[str]]) -> None:
    """A catalog of the user's own that is named `host` keeps its sets."""
    for kind, built_in in _BUILT_IN.items():
        if kind not in covers:
            sets[kind] = frozenset(built_in)
            covers[kind] = sets[kind] | {kind}


def with_policy_sets(
    toolbox: Toolbox, written: Mapping[str, SetSpec], findings: list[Finding]
) -> Toolbox:
    if not written:
        return toolbox
    specs = {f"policy/{name}": spec for name, spec in written.items()}
    sets, covers = dict(toolbox.sets), dict(toolbox.covers)
    matcher = Matcher(toolbox.tools, covers, findings)
    for name in _inner_sets_first(specs, findings):
        spec = specs[name]
        if name in toolbox.covers:
            message = f"{quote(name)} is also a set of the catalog named `policy`"
            findings.append(
                Finding(rule=ids.AMBIGUOUS_NAME, message=message, at=spec.at, help="rename it")
            )
            continue
        matched = {member.text: matcher.match(member) for member in spec.members}
        covers[name] = frozenset().union(*matched.values())
        sets[name] = frozenset().union(*(sets.get(text, tools) for text, tools in matched.items()))
    return replace(toolbox, sets=sets, covers=covers)


def _inner_sets_first(specs: Mapping[str, SetSpec], findings: list[Finding]) -> list[str]:
    inner = {}
    for name, spec in specs.items():
        inner[name] = [member.text for member in spec.members if member.text in specs]
    try:
        return list(TopologicalSorter(inner).static_order())
    except CycleError as error:
        cycle = tuple(reversed(error.args[1]))
        message, at = f"set {quote(cycle[0])} holds itself", specs[cycle[0]].at
        help = "take one out of the other"
        findings.append(Finding(rule=ids.POLICY, message=message, at=at, help=help, path=cycle))
        return list(specs)
