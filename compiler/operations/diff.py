"""`amac diff`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ..model.catalog import Toolbox
from ..model.findings import AmacError, Finding, Location
from ..model.roles import Agent, Role
from ..model.surface import HERRAMIENTAS, MANIFEST, NATIVE_MCP, SKILLS, Files
from ..model.words import listing, quote
from ..proof.case import Subject
from ..proof.compare import SurfaceChange, compare
from ..proof.graph import Graph
from ..runtimes.registry import RUNTIMES, Runtimes
from ..store.git import Revision
from ..store.manifest import as_lf, parse_manifest
from .build import Build
from .project import POLICY_FILES, AnyPath, Project, load_policy_and_catalogs, open_project


class AgentDiff(NamedTuple):
    """`status` is `added`, `removed` or `changed`."""

    name: str
    status: str
    change: SurfaceChange
    restart: bool


class Diff(NamedTuple):
    revision: str
    agents: list[AgentDiff]
    notes: list[str]
    findings: list[Finding]

    @property
    def new_access(self) -> bool:
        return any(agent.change.new_access for agent in self.agents)


def diff(
    revision: str = "HEAD", *, team: AnyPath | None = None, policy: AnyPath | None = None, out: AnyPath | None = None
) -> Diff:
    """Compares the surfaces checked in at a revision with the working tree's.

    Where an artifact is stale, the policy's output stands in for it, so that an edit shows before it is compiled.
    """
    project = open_project(team, policy, out)
    then = Revision(revision, project.paths.root)
    build = Build(project)
    stale = set(build.in_state("stale"))
    now = {name: build.today[name].files if name in stale else build.checked_in(name) for name in project.agents}
    notes = [f"not compiled yet, so shown as the policy has it: {listing(stale)}"] if stale else []
    if edited := build.in_state("edited"):
        notes.append(f"edited by hand, and shown as edited: {listing(edited)}")
    proof = build.prove(now)
    old_files, old = _as_it_was(project, then, notes)

    compared = cache(lambda was, is_now: compare(was and (was, old), is_now and (is_now, proof.graph)))
    agents = []
    for name in dict.fromkeys([*now, *old_files]):
        change = compared(old.case_of.get(name), proof.graph.case_of.get(name))
        before, after = old_files.get(name, {}), now.get(name, {})
        files = {file for file in {*before, *after} if before.get(file) != after.get(file)}
        if before and after and change.empty and files:
            change = change._replace(notes=[f"the same tools; {listing(files)} changed"])
        elif before and after and (others := files & {SKILLS, NATIVE_MCP}):
            change = change._replace(notes=[*change.notes, f"{listing(others)} changed"])
        if not change.empty or files:
            status = "changed" if before and after else "added" if after else "removed"
            # The adapter reads herramientas.json again at each prompt. Everything else is read once.
            agents.append(AgentDiff(name, status, change, bool(after and files - {HERRAMIENTAS})))
    agents.sort(key=_urgency)
    return Diff(revision, agents, notes, [*project.findings, *proof.findings])


def _urgency(agent: AgentDiff) -> tuple[bool, bool, bool]:
    gains = [change for change in agent.change.tools if change.kind == "gained"]
    return not any(g.privileged for g in gains), not any(g.after == "indirect" for g in gains), not gains


def _as_it_was(project: Project, revision: Revision, notes: list[str]) -> tuple[Mapping[str, Files], Graph]:
    folders: dict[str, dict[str, bytes]] = defaultdict(dict)
    for path, data in revision.tree(project.paths.out).items():
        name, _, file = path.partition("/")
        folders[name][file] = as_lf(data)
    toolbox = _old_toolbox(project, revision, notes)
    runtimes = Runtimes(toolbox)
    role_named = cache(lambda name: Role(name, "", 0))
    files, subjects = {}, []
    for name, folder in folders.items():
        manifest = parse_manifest(folder.get(MANIFEST), f"{name}/{MANIFEST}")
        if manifest is None or manifest.runtime not in RUNTIMES:
            continue
        files[name] = {file: folder[file] for file in manifest.files if file in folder}
        agent = project.agents.get(name) or Agent(name, role_named(""), "", Location(""), manifest.runtime == "oficina")
        agent = replace(agent, role=role_named(manifest.role), runtime=manifest.runtime, helper=None)
        subjects.append(Subject(agent, runtimes.readback(files[name], agent), Location, "unmanaged"))
    return files, Graph(toolbox, subjects)


def _old_toolbox(project: Project, revision: Revision, notes: list[str]) -> Toolbox:
    """A changed `reaches` is new access although no artifact changes, so the old side gets the old catalogs."""
    paths = project.paths
    for policy in (*filter(None, [paths.policy]), *(paths.root / name for name in POLICY_FILES), None):
        try:
            return load_policy_and_catalogs(paths._replace(policy=policy), revision.read, [])[1]
        except FileNotFoundError:
            continue
        except AmacError as error:
            notes.append(f"the old catalogs cannot be read ({quote(error)}), so today's are used for both sides")
            break
    return project.toolbox
