"""A project at one time: its policy, and every agent's artifact and surface."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...artifacts.history import Commit
from ...artifacts.lock import content_digest, lock_path, parse_lock
from ...artifacts.manifest import MANIFEST, as_lf, digests, parse_manifest
from ...hosts.compiler import Compiler
from ...hosts.registry import RUNTIMES, TEAM_FILE
from ...model.catalog import Toolbox
from ...model.findings import AmacError, Finding, Location
from ...model.roles import Agent, Role
from ...model.surface import SKILLS, Files, Surface
from ...model.words import listing
from ...policy.include import ON_DISK, Source
from ...proof.graph import Graph
from ...proof.subjects import Subject
from ..compiling.build import Build
from ..locate import POLICY_FILES, Paths
from ..project import Project, load_policy_and_catalogs, load_project


class Snapshot(NamedTuple):
    """`project` is None if there was none, or if it cannot be read, which `fault` then says."""

    project: Project | None
    files: Mapping[str, Files]
    surfaces: Mapping[str, Surface]
    graph: Graph
    findings: list[Finding]
    fault: AmacError | None = None
    source: Source = ON_DISK


def working_tree(project: Project, notes: list[str]) -> Snapshot:
    """The checked-in artifacts, with the policy's output in place of any that is stale."""
    build = Build(project)
    files = {name: build.checked_in(name) for name in project.agents}
    if stale := build.in_state("stale"):
        files.update({name: build.today[name].files for name in stale})
        notes.append(_not_compiled(stale))
    if edited := build.in_state("edited"):
        notes.append(f"edited by hand, and shown as edited: {listing(edited)}")
    proof = build.prove(files)
    return Snapshot(
        project=project,
        files=files,
        surfaces={subject.agent.name: subject.surface for subject in proof.subjects},
        graph=proof.graph,
        findings=[*project.findings, *proof.findings],
    )


def _not_compiled(names: list[str]) -> str:
    return f"not compiled yet, so shown as the policy has it: {listing(names)}"


class _Committed(NamedTuple):
    role: str
    runtime: str
    files: Files


def at_commit(
    commit: Commit, paths: Paths, later: Project | None, notes: list[str], is_newer: bool = False
) -> Snapshot:
    """Reads the project from a commit, with its own catalogs, since a new `reaches` is new access.

    `later` stands in for what cannot be read. The newer side of a range is held to its policy.
    """
    source = Source(read=commit.read, entries=commit.entries, real=commit.real)
    paths = _paths_then(paths, source)
    project = fault = None
    try:
        if paths.team or paths.policy:
            project = load_project(paths, source, with_skills=False)
    except AmacError as error:
        if is_newer:
            raise
        fault = error
    artifacts = _artifacts(commit, paths)
    if project and is_newer:
        artifacts |= _not_yet_compiled(project, artifacts, source, notes)

    toolbox = project.toolbox if project else _toolbox(paths, source, later, notes)
    compiler = Compiler(toolbox)
    role_named = cache(lambda name: Role(name=name, profile="", cap=0))
    subjects = []
    for name, artifact in artifacts.items():
        agent = Agent(
            name=name, role=role_named(artifact.role), runtime=artifact.runtime, at=Location("")
        )
        agent = _as_in_policy(agent, project or later, with_role=is_newer)
        surface = compiler.surface(artifact.files, agent)
        subjects.append(
            Subject(
                agent=agent,
                runtime=RUNTIMES[agent.runtime].facts,
                surface=surface,
                has_policy=False,
            )
        )
    return Snapshot(
        project=project,
        files={name: artifact.files for name, artifact in artifacts.items()},
        surfaces={subject.agent.name: subject.surface for subject in subjects},
        graph=Graph(toolbox, subjects),
        findings=project.findings if project else [],
        fault=fault,
        source=source,
    )


def _paths_then(paths: Paths, source: Source) -> Paths:
    def first_there(*candidates: Path | None) -> Path | None:
        for path in filter(None, candidates):
            with suppress(FileNotFoundError):
                source.read(path)
                return path
        return None

    team = first_there(paths.team or paths.root / TEAM_FILE.name)
    policy = first_there(paths.policy, *(paths.root / name for name in POLICY_FILES))
    return paths._replace(team=team, policy=policy)


def _artifacts(commit: Commit, paths: Paths) -> dict[str, _Committed]:
    folders: dict[str, dict[str, bytes]] = defaultdict(dict)
    for path, data in commit.tree(paths.out).items():
        name, _, file = path.partition("/")
        folders[name][file] = as_lf(data)
    artifacts = {}
    for name, folder in folders.items():
        manifest = parse_manifest(folder.get(MANIFEST), f"{name}/{MANIFEST}")
        if manifest and manifest.runtime in RUNTIMES:
            files = {file: folder[file] for file in manifest.files if file in folder}
            artifacts[name] = _Committed(role=manifest.role, runtime=manifest.runtime, files=files)
    return artifacts


def _not_yet_compiled(
    project: Project, artifacts: Mapping[str, _Committed], source: Source, notes: list[str]
) -> dict[str, _Committed]:
    """The policy's output for each stale artifact. One that was rolled back or edited stays."""
    lock_file, locked = lock_path(project.paths.out), {}
    with suppress(FileNotFoundError):
        entries = parse_lock(as_lf(source.read(lock_file)), lock_file).entries
        locked = {name: entry.sha256 for name, entry in entries.items()}
    stale = {}
    for name, agent in project.agents.items():
        files = artifacts[name].files if name in artifacts else {}
        emitted = dict(project.compiler.emit(agent))
        if SKILLS in files:
            emitted[SKILLS] = files[SKILLS]
        if emitted != files and (not files or locked.get(name) == content_digest(digests(files))):
            stale[name] = _Committed(role=agent.role.name, runtime=agent.runtime, files=emitted)
    if stale:
        notes.append(_not_compiled(list(stale)))
    return stale


def _toolbox(paths: Paths, source: Source, later: Project | None, notes: list[str]) -> Toolbox:
    try:
        _, toolbox = load_policy_and_catalogs(paths, source, findings=[])
    except AmacError as error:
        if later is None:
            raise
        cause = f"the old catalogs cannot be read ({error})"
        notes.append(f"{cause}, so today's are used for both sides")
        return later.toolbox
    return toolbox


def _as_in_policy(agent: Agent, project: Project | None, with_role: bool) -> Agent:
    """Adds to an artifact's agent what only the policy and the team file say of it."""
    if project is None:
        return agent
    if written := project.agents.get(agent.name):
        return replace(
            agent,
            member=written.member,
            hosts=written.hosts,
            site=written.site,
            helpers=written.helpers,
            role=written.role if with_role else agent.role,
        )
    needs_a_team = RUNTIMES[agent.runtime].facts.needs_a_team
    return replace(agent, member=needs_a_team and project.team is not None)
