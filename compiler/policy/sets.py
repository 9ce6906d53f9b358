"""The policy's own sets, `policy/NAME`, which span catalogs."""

from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ..catalog.selectors import Matcher
from ..model import ids
from ..model.catalog import Toolbox
from ..model.findings import Finding
from ..model.policy import SetSpec
from ..model.words import quote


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
