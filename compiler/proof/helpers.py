"""Makes a helper an agent with a parent, so that every rule is put to it as to any other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..model import ids
from ..model.findings import THE_AGENT, Finding, editable, in_artifact
from ..model.roles import Agent, Role, Rule
from ..model.surface import Access, Surface
from ..model.words import quote
from .subjects import Peers, Subagent


def subagents_of(agent: Agent, rules: Sequence[Rule]) -> Iterator[Subagent]:
    """A helper is exempt from a rule only under its own role, or as `AGENT/HELPER`."""
    for name, role in agent.helpers.items():
        as_agent = replace(agent, name=f"{agent.name}/{name}", role=role)
        yield Subagent(name, role, tuple(rule for rule in rules if rule.binds(as_agent)))


def helpers_of(parent: Peers, rules: Sequence[Rule]) -> Iterator[Peers]:
    yield from _on_card(parent, rules)
    surfaces = dict(parent.surface.subagents)
    for name, role, its_rules in parent.subagents:
        # Its parent's role binds it too, and `apply` installs no skill for it.
        grants = {tool: each for tool, each in role.grants.items() if tool in parent.role.grants}
        yield replace(
            parent,
            parent=parent,
            name=name,
            role=replace(role, grants=grants, skills={}),
            surface=replace(surfaces.get(name, parent.surface), needs=()),
            rules=its_rules,
            subagents=(),
        )


def _on_card(parent: Peers, rules: Sequence[Rule]) -> Iterator[Peers]:
    """The helper that the policy declares, or that the agents' files give them anyway."""
    card = parent.surface.helper
    if card is None and parent.helper is None:
        return
    file = card.file if card else parent.runtime.helper_file
    # `apply` installs no skill for a helper.
    role = replace(parent.helper, skills={}) if parent.helper else _undeclared_role(parent, file)
    yield replace(
        parent,
        parent=parent,
        role=role,
        helper=None,
        surface=Surface(
            accesses=frozenset(_accesses(parent)),
            guard=card.guard if card else None,
            spared=parent.surface.spared,
            ends_exceptions=parent.surface.ends_exceptions,
        ),
        file=file,
        uncapped_mode=None,
        # A helper is exempt from a rule only under its own role.
        rules=tuple(rule for rule in rules if role.name not in rule.exempt_roles),
    )


def _undeclared_role(parent: Peers, file: str) -> Role:
    """The parent's grants for the tools on the card, with none of its privileges."""
    on_card = parent.surface.helper_tools & parent.role.grants.keys()
    grants = {tool: parent.role.grants[tool] for tool in on_card}
    return Role(name=file, profile=parent.role.profile, cap=parent.role.cap, grants=grants)


def _accesses(parent: Peers) -> Iterator[Access]:
    """A helper runs as its parent does, so each tool on its card is exposed in the same way."""
    own_terms = dict(parent.surface.helper.terms) if parent.surface.helper else {}
    for tool in parent.surface.helper_tools:
        unknown = [Access(tool=tool, name=tool, exposure="on_demand")]
        for access in parent.surface.by_tool.get(tool, unknown):
            added_by = None if parent.helper else access.added_by
            terms = own_terms.get(tool, access.terms)
            yield access._replace(through=None, added_by=added_by, terms=terms)


def beyond_parent(parent: Peers, helper: Peers) -> Iterator[Finding]:
    """Findings for a helper that the policy does not declare, or that has more than its parent."""
    at = in_artifact(helper.file)
    if not (parent.helper or helper.name) and parent.has_policy:
        message = "has a helper card that the policy does not declare"
        help = "give the agent `helper: ROLE`, or remove the card"
        yield Finding(rule=ids.UNGRANTED_TOOL, message=message, at=at, help=help)
    for tool in sorted(helper.surface.held - parent.surface.held):
        grant = helper.role.grants.get(tool)
        yield Finding(
            rule=ids.UNGRANTED_TOOL,
            message=f"has a helper with {quote(tool)}, which it does not have itself",
            at=editable(grant.at) if grant else at,
            help="a helper's tools must lie within its parent's: "
            "take it from one, or give it to the other",
            tool=tool,
            path=(*_way_to_helper(parent), helper.role.name, tool),
        )


def as_parents(
    findings: Iterable[Finding], helper: Peers, parent: Peers, told: Iterable[Finding]
) -> Iterator[Finding]:
    """A helper's findings as its parent's, without those that the parent was told of itself."""
    known = {_fault(finding) for finding in told if finding.tool}
    who = f"a helper, {quote(helper.name)}," if helper.name else "a helper"
    for finding in findings:
        if _fault(finding) in known:
            continue
        path = finding.path
        if THE_AGENT not in path:
            path = (*_way_to_helper(parent), *path)
        yield replace(finding, message=f"has {who} that {finding.message}", path=path)


def _fault(finding: Finding) -> tuple[str, str, str | None]:
    return finding.rule, finding.severity, finding.policy_rule or finding.tool


def _way_to_helper(parent: Peers) -> tuple[str, ...]:
    spawning = parent.surface.spawning
    if spawning is None:
        return (parent.role.name,)
    return parent.role.name, spawning.tool
