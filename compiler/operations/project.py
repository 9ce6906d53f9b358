"""Finds a user's files, and takes them as far as resolved agents."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..load.catalog import load_catalog
from ..load.policy import load_policy
from ..load.skills import load_skills
from ..load.team import load_team
from ..load.text import Reader, read_bytes, shown
from ..model.catalog import Catalog, Toolbox
from ..model.findings import BadInput, CannotRun, Finding, Location, has_errors
from ..model.policy import Policy, Skill
from ..model.roles import Agent, Rule
from ..model.team import Team
from ..model.words import nearest, quote
from ..resolve.agents import resolve_agents
from ..resolve.roles import Roles
from ..resolve.rules import resolve_rules
from ..resolve.toolbox import build_toolbox
from ..runtimes.registry import Runtimes, fit_agents

TEAM_FILE = "equipo.json"
POLICY_FILES = ("amac.yaml", "amac.yml")
AnyPath = str | os.PathLike[str]


class Paths(NamedTuple):
    """`root` is the folder against which the policy's own paths are read."""

    team: Path | None
    policy: Path | None
    out: Path
    root: Path


class Project(NamedTuple):
    """`findings` are warnings, and errors that still leave something to prove."""

    paths: Paths
    team: Team | None
    toolbox: Toolbox
    agents: Mapping[str, Agent]
    rules: list[Rule]
    skills: list[Skill]
    runtimes: Runtimes
    findings: list[Finding]

    def agent(self, name: str) -> Agent:
        if name not in self.agents:
            raise CannotRun(f"no such agent {quote(name)}", nearest(name, self.agents, "`amac explain` lists them"))
        return self.agents[name]


def locate(team: AnyPath | None, policy: AnyPath | None, out: AnyPath | None) -> Paths:
    policy_file = None if policy is None else Path(policy)
    usual = [Path(TEAM_FILE), *([policy_file.parent / TEAM_FILE] if policy_file else [])]
    team_file = Path(team) if team is not None else next(filter(os.path.lexists, usual), None)
    beside = (team_file or policy_file or Path(TEAM_FILE)).parent
    if policy_file is None:
        present = [beside / name for name in POLICY_FILES if os.path.lexists(beside / name)]
        if len(present) > 1:
            message = "there is both an `amac.yaml` and an `amac.yml`"
            raise BadInput(Finding("policy", message, Location(shown(present[1])), "keep one"))
        policy_file = present[0] if present else None
    out_folder = Path(os.path.abspath(beside / "artifacts" if out is None else out))
    if not out_folder.name:
        raise CannotRun("the artifacts need a folder of their own", "name one with `--out`")
    return Paths(team_file, policy_file, out_folder, policy_file.parent if policy_file else beside)


def open_project(
    team: AnyPath | None = None, policy: AnyPath | None = None, out: AnyPath | None = None, lenient: bool = False
) -> Project:
    """`lenient` is for the ways back, which a broken policy must not block: it falls back on the team alone."""
    paths = locate(team, policy, out)
    if paths.team is None and paths.policy is None:
        raise CannotRun("there is no `equipo.json` and no `amac.yaml` here", "name one with `--team` or `--policy`")
    try:
        return load_project(paths)
    except BadInput:
        if lenient and paths.team and paths.policy:
            return load_project(paths._replace(policy=None))
        raise


def load_project(paths: Paths, read: Reader = read_bytes, instead: Catalog | None = None) -> Project:
    """`instead` takes the place of the user's catalog of its name, to ask what would happen if it were so."""
    findings: list[Finding] = []
    team = None
    try:
        team = load_team(read(paths.team), shown(paths.team), findings) if paths.team else None
    except BadInput as error:
        findings += error.findings
    try:
        policy, toolbox = load_policy_and_catalogs(paths, read, findings, instead)
    except BadInput as error:
        raise BadInput(*findings, *error.findings) from None
    skills = load_skills(policy, paths.root, findings)
    roles = Roles(policy, toolbox, skills, findings)
    if paths.team and not team:
        raise BadInput(*in_order(findings))
    agents = resolve_agents(policy, team, roles, findings)
    rules = resolve_rules(policy, toolbox, roles, agents, findings)
    if not agents and not has_errors(findings):
        help = "add one under `agents`, or name the team file with `--team`"
        findings.append(Finding("policy", "there are no agents", Location(shown(paths.policy or ""), 1), help))
    sound = not has_errors(findings)
    agents = fit_agents(agents, toolbox, findings)
    if not sound:
        raise BadInput(*in_order(findings))
    every_skill = [skill for bundle in skills.values() for skill in bundle]
    by_name = {agent.name: agent for agent in agents}
    return Project(paths, team, toolbox, by_name, rules, every_skill, Runtimes(toolbox), in_order(findings))


def load_policy_and_catalogs(
    paths: Paths, read: Reader, findings: list[Finding], instead: Catalog | None = None
) -> tuple[Policy, Toolbox]:
    """Raises if a catalog cannot be read at all, since each of its tools would be reported as unknown."""
    policy = load_policy(read(paths.policy), shown(paths.policy), findings) if paths.policy else Policy()
    catalogs: list[Catalog] = []
    unread: list[Finding] = []
    for entry in {os.path.normpath(entry.text): entry for entry in policy.catalogs}.values():
        path = paths.root / entry.text
        try:
            catalogs.append(load_catalog(read(path), shown(path), findings))
        except BadInput as error:
            unread += error.findings
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else "not a valid path"
            message = f"cannot read catalog {quote(entry.text)}: {str(cause).lower()}"
            unread.append(Finding("catalog", message, entry.at, "give its path relative to the policy, with `/`"))
    if unread:
        raise BadInput(*unread)
    if instead:
        catalogs = [*(catalog for catalog in catalogs if catalog.name != instead.name), instead]
    return policy, build_toolbox(catalogs, findings)


def in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(dict.fromkeys(findings), key=lambda finding: (finding.file or "", finding.line or 0))
