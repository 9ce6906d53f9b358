"""Holds a project's agents to a baseline, by the comparison and then by the proof."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...comparison.baseline import line_of, short_name, shortfalls
from ...comparison.links import following_links
from ...comparison.tools import match_widely
from ...formats.text import shown
from ...model import ids
from ...model.boundaries import patterns_under
from ...model.catalog import Word
from ...model.findings import BadInput, Finding, Location, has_errors
from ...model.limits import Limit
from ...model.roles import BoundaryStatement, Role, Rule, Statement
from ...model.surface import Names
from ...model.weakening import ToolMatch
from ...model.words import quote
from ...policy.baseline import Baseline, resolve_baseline
from ...policy.include import ON_DISK
from ...policy.keys.trusted import TRUSTED
from ...proof.boundaries.lines import unasked
from ...proof.boundaries.statements import statements_of
from ...proof.prove import Proof, prove
from ..project import Paths, Project, in_order, load_policy_and_catalogs

_GIVE_IT = "give its role the same, or take away the tools that this is about"
_CLOSE_IT = "take that away, or put it under `ask`: only the baseline's own `trusted` can accept it"


class Holding(NamedTuple):
    """`weakened` and `skipped` name safeguards. One is skipped if no agent has its server."""

    findings: list[Finding]
    weakened: list[str]
    skipped: list[str]


def load_baseline(path: Path) -> Baseline:
    findings: list[Finding] = []
    paths = Paths(team=None, policy=path, out=path, root=path.parent)
    policy, toolbox = load_policy_and_catalogs(paths, ON_DISK, findings)
    baseline = resolve_baseline(policy, toolbox, Location(shown(path), 1), findings)
    if has_errors(findings):
        raise BadInput(*in_order(findings))
    return baseline


def hold(baseline: Baseline, project: Project, proof: Proof) -> Holding:
    """`proof` is the project's own, of its checked-in artifacts."""
    graph = proof.graph
    baseline = _with_folders_from(project, baseline)
    follow = following_links(graph.root, lambda path: Path(os.path.realpath(path)))
    tools = match_widely(baseline.toolbox, project.toolbox)
    tools = tools._replace(old_limit=follow, new_limit=follow)
    found: dict[Finding, str] = {}
    for peers in graph.subjects:
        for each in shortfalls(baseline, peers, graph.reach(peers), tools):
            finding = Finding(rule=ids.BASELINE, message=each.message, at=each.at, help=_GIVE_IT)
            found.update({finding.about(name): each.safeguard for name in graph.agents_of(peers)})
    lacking = {(finding.agent, safeguard) for finding, safeguard in found.items()}
    for finding, safeguard in _disproved(baseline, project, proof, tools):
        if (finding.agent, safeguard) not in lacking:
            found[finding] = safeguard
    reached = frozenset().union(*map(graph.reach, graph.subjects))
    return Holding(
        findings=list(found),
        weakened=list(dict.fromkeys(found.values())),
        skipped=list(_skipped(baseline, reached, tools)),
    )


def _with_folders_from(project: Project, baseline: Baseline) -> Baseline:
    """A limit's folders start at the policy that is held to it, wherever the baseline lies."""
    base = os.path.relpath(project.paths.root.resolve(), project.paths.out.parent.resolve())

    def moved(limit: Limit) -> Limit:
        return limit._replace(base=Path(base).as_posix()) if limit.base else limit

    limits = [each._replace(limits=tuple(map(moved, each.limits))) for each in baseline.role.limits]
    return baseline._replace(role=replace(baseline.role, limits=tuple(limits)))


def _disproved(
    baseline: Baseline, project: Project, proof: Proof, tools: ToolMatch
) -> Iterator[tuple[Finding, str]]:
    """Proves the same surfaces with the baseline's safeguards and rules, and with no excuse."""
    bound = cache(lambda role: _bound_by(baseline.role, role, tools))
    subjects = [
        each._replace(agent=replace(each.agent, role=bound(each.agent.role)))
        for each in proof.subjects
    ]
    rules = [_renamed_rule(rule, tools) for rule in baseline.rules]
    names = _names_by_line(baseline.role)
    for finding in prove(project.claim._replace(rules=rules, excused=()), subjects).findings:
        lines = [finding.at, *(at for _, at in finding.related)]
        if finding.policy_rule:
            yield replace(finding, rule=ids.BASELINE), finding.policy_rule
        elif safeguard := next(filter(None, map(names.get, lines)), None):
            help = _CLOSE_IT if finding.rule == ids.LIMIT_BYPASS else finding.help
            yield replace(finding, rule=ids.BASELINE, help=help), safeguard


def _bound_by(baseline: Role, role: Role, tools: ToolMatch) -> Role:
    """The role's grants, with the baseline's safeguards and trust in place of its own."""
    limits = [each._replace(tools=_renamed(each.tools, tools)) for each in baseline.limits]
    safeguards = [each for each in baseline.boundary_statements if each.key != "commands.otherwise"]
    if "deny" in patterns_under("commands.otherwise", baseline.boundaries):
        safeguards = list(baseline.boundary_statements)
    return replace(
        role,
        denies=_by_new_names(baseline.denies, tools),
        asks=_by_new_names(baseline.asks, tools),
        limits=tuple(limits),
        boundary_statements=(*safeguards, *_commands_without_trust(role)),
        values={**role.values, TRUSTED.name: _by_new_names(TRUSTED.of(baseline), tools)},
    )


def _commands_without_trust(role: Role) -> Iterator[BoundaryStatement]:
    """What the role lets run unasked, all of it as if it stood under `commands.allow`."""

    def runs(entry: Word) -> bool:
        return bool(unasked([entry.text], role.boundaries))

    for each in role.boundary_statements:
        if each.key in ("commands.allow", "commands.trusted"):
            yield BoundaryStatement("commands.allow", tuple(filter(runs, each.patterns)), each.at)
        elif each.key == "commands.otherwise":
            yield each


def _renamed(names: Names, tools: ToolMatch) -> Names:
    return tools.new.with_aliases(tools.now(names))


def _by_new_names(statements: Mapping[str, Statement], tools: ToolMatch) -> dict[str, Statement]:
    renamed = [
        each._replace(tools=_renamed(each.tools, tools))
        for each in dict.fromkeys(statements.values())
    ]
    return {tool: each for each in renamed for tool in each.tools}


def _renamed_rule(rule: Rule, tools: ToolMatch) -> Rule:
    return replace(rule, matched=tuple(_renamed(entry, tools) for entry in rule.matched))


def _names_by_line(role: Role) -> dict[Location | None, str]:
    names = {line_of(each, role): short_name(each) for each in statements_of(role.boundaries)}
    names |= {each.at: each.selector for each in (*role.denies.values(), *role.asks.values())}
    return names | {each.at: each.arguments[0].text for each in role.limits}


def _skipped(baseline: Baseline, reached: Names, tools: ToolMatch) -> Iterator[str]:
    def is_absent(names: Names) -> bool:
        for tool in map(tools.old.tools.get, names):
            if tool is None or not tool.on_server:
                return False
            if any(not reached.isdisjoint(each.tools) for each in tools.servers[tool.catalog]):
                return False
        return True

    role = baseline.role
    for statement in dict.fromkeys([*role.denies.values(), *role.asks.values()]):
        if is_absent(statement.tools):
            yield quote(f"{statement.key}: {statement.selector}")
    for limit in role.limits:
        if is_absent(limit.tools):
            yield f"the limit on {quote(limit.selectors[0].text)}"
    for rule in baseline.rules:
        if sum(not is_absent(entry) for entry in rule.entries) <= rule.most:
            yield f"rule {quote(rule.name)}"
