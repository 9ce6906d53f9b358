"""Finds a user's files, and takes them as far as resolved agents."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..artifacts.lock import lock_path
from ..catalog.load import load_catalog
from ..formats.text import read_bytes, shown
from ..hosts.compiler import Compiler
from ..hosts.registry import RUNTIMES, TEAM_FILE, agent_findings, checked_toolbox, restricted
from ..model import ids
from ..model.catalog import Catalog, Toolbox
from ..model.findings import BadInput, CannotRun, Finding, Location, Severity, has_errors
from ..model.limits import today
from ..model.policy import ExceptionSpec, Policy, Skill
from ..model.roles import Agent, Rule
from ..model.team import Team
from ..model.words import nearest, quote
from ..policy.agents import resolve_agents
from ..policy.exceptions import excuses, expiry_findings, idle_grants, with_exceptions, with_excuses
from ..policy.idle import on_files_taken_for_folders, on_gone_tools, on_mistaken_folders
from ..policy.include import ON_DISK, Source, load_whole_policy
from ..policy.own_files import with_sites
from ..policy.roles import Roles
from ..policy.rules import resolve_rules
from ..policy.skills import load_skills
from ..policy.tests import Test, resolve_tests
from ..proof.subjects import Claim
from .locate import AnyPath as AnyPath
from .locate import Paths as Paths
from .locate import locate as locate

_MOST_CATALOGS_TRIED = 20
_Places = set[Location | None]


class Project(NamedTuple):
    """`findings` are warnings, and errors that still leave something to prove.

    `excuses` are the exceptions from rules, by the names of the agent and the rule.
    """

    paths: Paths
    team: Team | None
    policy: Policy
    toolbox: Toolbox
    agents: Mapping[str, Agent]
    rules: list[Rule]
    tests: list[Test]
    excuses: Mapping[tuple[str, str], ExceptionSpec]
    skills: list[Skill]
    compiler: Compiler
    findings: list[Finding]

    @property
    def claim(self) -> Claim:
        return Claim(
            toolbox=self.toolbox,
            rules=self.rules,
            agents=self.agents,
            excused=self.excuses.keys(),
            root=self.paths.out.parent,
        )

    def agent(self, name: str) -> Agent:
        if name not in self.agents:
            help = nearest(name, self.agents, "`amac explain` lists them")
            raise CannotRun(f"no such agent {quote(name)}", help)
        return self.agents[name]


def open_project(
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    lenient: bool = False,
    team_bom: Severity = "warning",
) -> Project:
    """Finds and loads the user's files.

    With `lenient`, a broken policy is left out and the team loaded alone, so that undoing still works.
    """
    paths = locate(team, policy, out)
    if paths.team is None and paths.policy is None:
        help = _or_a_team("run `amac init`, or name one with `--policy`")
        raise CannotRun("there is no `amac.yaml` here", help)
    try:
        return load_project(paths, team_bom=team_bom)
    except BadInput as error:
        if lenient and paths.team and paths.policy:
            return load_project(paths._replace(policy=None))
        raise BadInput(*_with_unlisted_catalogs(error.findings, paths)) from None


def _or_a_team(help: str) -> str:
    if TEAM_FILE.is_runtime_here():
        return f"{help}; for a team, name its `{TEAM_FILE.name}` with `--team`"
    return help


def _with_unlisted_catalogs(findings: Sequence[Finding], paths: Paths) -> list[Finding]:
    """Points each unknown name to a catalog file that has it, and that the policy does not list."""
    unknown = {finding.at for finding in findings if finding.rule == ids.UNKNOWN_NAME}
    cures = {}
    for path in (
        sorted(paths.root.glob("catalogs/*.y*ml"))[:_MOST_CATALOGS_TRIED] if unknown else ()
    ):
        for at in unknown - _unknown_with(path, paths, unknown):
            entry = path.relative_to(paths.root).as_posix()
            cures[at] = f"it is in {quote(entry)}: add that file to `catalogs` in the policy"
    return [replace(finding, help=cures.get(finding.at, finding.help)) for finding in findings]


def _unknown_with(catalog_file: Path, paths: Paths, unknown: _Places) -> _Places:
    try:
        catalog = load_catalog(read_bytes(catalog_file), shown(catalog_file), findings=[])
    except (BadInput, OSError):
        return unknown
    try:
        load_project(paths, instead=catalog)
    except BadInput as error:
        return {each.at for each in error.findings if each.rule == ids.UNKNOWN_NAME}
    return set()


def load_project(
    paths: Paths,
    source: Source = ON_DISK,
    instead: Catalog | None = None,
    team_bom: Severity = "warning",
    with_skills: bool = True,
) -> Project:
    """`instead` stands in for the user's catalog of its name, to ask what would then happen.

    Skills are folders on disk, so a project at another revision is loaded without them.
    """
    findings: list[Finding] = []
    team_findings: list[Finding] = []
    team = None
    if paths.team:
        try:
            team = TEAM_FILE.load(
                source.read(paths.team), shown(paths.team), team_findings, team_bom
            )
        except BadInput as error:
            findings += error.findings
    try:
        policy, toolbox = load_policy_and_catalogs(paths, source, findings, instead)
    except BadInput as error:
        raise BadInput(*team_findings, *findings, *error.findings) from None
    skills = load_skills(policy, paths.root, findings) if with_skills else {}
    roles = Roles(policy, toolbox, skills, findings, _policy_folder(paths))
    if paths.team and not team:
        raise BadInput(*in_order(findings))

    agents = resolve_agents(policy, team, roles, findings)
    others = [paths.out, lock_path(paths.out), *filter(None, [paths.team])]
    agents = with_sites(agents, policy, paths.root, others, _policy_folder(paths))
    findings += agent_findings(agents, team)
    rules = resolve_rules(policy, toolbox, roles, agents, findings)
    # An agent that was left out for a fault of its own is not reported again as unknown.
    if not has_errors(findings):
        agents = with_exceptions(agents, policy.exceptions, toolbox, findings)
    by_name = None if has_errors(findings) else {agent.name: agent for agent in agents}
    tests = resolve_tests(policy.tests, toolbox, roles, by_name, findings)
    excused = excuses(policy.exceptions, rules, findings)
    if not agents and not has_errors(findings):
        help = _or_a_team("add one under `agents`")
        at = Location(shown(paths.policy or ""), 1)
        findings.append(Finding(rule=ids.POLICY, message="there are no agents", at=at, help=help))

    # From here on an error fails the command, and leaves the rest to be proved.
    can_be_proved = not has_errors(findings)
    if can_be_proved:
        agents = with_excuses(agents, excused, rules, toolbox)
    findings += on_gone_tools(policy, toolbox)
    findings += on_mistaken_folders(policy, agents, toolbox, paths.root)
    findings += dict.fromkeys(on_files_taken_for_folders(agents, paths.root))
    by_name = {agent.name: agent for agent in restricted(agents, toolbox, findings)}
    findings += expiry_findings(policy.exceptions, today())
    if can_be_proved:
        findings += idle_grants(policy.exceptions, by_name)
    findings = in_order([*team_findings, *findings])
    if not can_be_proved:
        raise BadInput(*findings)
    return Project(
        paths=paths,
        team=team,
        policy=policy,
        toolbox=toolbox,
        agents=by_name,
        rules=rules,
        tests=tests,
        excuses=excused,
        skills=[skill for bundle in skills.values() for skill in bundle],
        compiler=Compiler(toolbox),
        findings=findings,
    )


def _policy_folder(paths: Paths) -> str:
    from_artifacts = os.path.relpath(
        os.path.realpath(paths.root), os.path.realpath(paths.out.parent)
    )
    return Path(from_artifacts).as_posix()


def load_policy_and_catalogs(
    paths: Paths, source: Source, findings: list[Finding], instead: Catalog | None = None
) -> tuple[Policy, Toolbox]:
    """Loads both. It raises if a catalog cannot be read, whose tools would all seem unknown."""
    policy = Policy()
    if paths.policy:
        policy = load_whole_policy(paths.policy, source, RUNTIMES, findings)
    catalogs: list[Catalog] = []
    unread: list[Finding] = []
    by_path = {os.path.normpath(entry.text): entry for entry in policy.catalogs}
    for entry in by_path.values():
        path = paths.root / entry.text
        try:
            catalogs.append(load_catalog(source.read(path), shown(path), findings))
        except BadInput as error:
            unread += error.findings
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else "not a valid path"
            message = f"cannot read catalog {quote(entry.text)}: {str(cause).lower()}"
            help = "give its path relative to the policy, with `/`"
            unread.append(Finding(rule=ids.CATALOG, message=message, at=entry.at, help=help))
    if unread:
        raise BadInput(*unread)
    if instead:
        catalogs = [catalog for catalog in catalogs if catalog.name != instead.name]
        catalogs.append(instead)
    return policy, checked_toolbox(policy, catalogs, findings)


def in_order(findings: list[Finding]) -> list[Finding]:
    distinct = dict.fromkeys(findings)
    return sorted(distinct, key=lambda finding: (finding.file or "", finding.line or 0))
