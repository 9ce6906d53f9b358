"""`amac diff`."""

import os
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ...artifacts.history import both_sides
from ...comparison.servers import server_changes
from ...comparison.surfaces import Side, SurfaceChange, compare, side_of
from ...comparison.weakening import Safeguards, Weakening, weakenings
from ...model.findings import Finding
from ...model.limits import ABOUT_PATHS
from ...model.surface import SKILLS
from ...model.words import listing, quote
from ..locate import AnyPath, locate
from ..project import Project, open_project
from .snapshot import Snapshot, at_commit, working_tree


class AgentDiff(NamedTuple):
    """`status` is `added`, `removed` or `changed`."""

    name: str
    status: str
    change: SurfaceChange
    restart: bool


class _Diff(NamedTuple):
    revision: str
    agents: list[AgentDiff]
    notes: list[str]
    findings: list[Finding]


class Diff(_Diff):
    """`weakened` are the safeguards that were removed or loosened."""

    weakened: Sequence[Weakening] = ()

    @property
    def new_access(self) -> bool:
        return any(agent.change.new_access for agent in self.agents)


def diff(
    revision: str = "HEAD",
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
) -> Diff:
    """Compares what is checked in at a revision with the working tree, or `A..B` with each other."""
    paths = locate(team, policy, out)
    notes: list[str] = []
    if ".." in revision:
        then, now = both_sides(revision, paths.root)
        assert now is not None
        new = at_commit(now, paths, None, notes, is_newer=True)
    else:
        new = working_tree(open_project(team, policy, out), notes)
        then, _ = both_sides(revision, paths.root)
    old = at_commit(then, paths, new.project, notes)
    is_linked = any(_has_linked_folder(side, paths.out.parent) for side in (old, new))
    agents = sorted(_agent_diffs(old, new, is_linked), key=_urgency)
    found = Diff(revision=revision, agents=agents, notes=notes, findings=new.findings)
    found.weakened = _weakened(old, new, is_linked)
    return found


def _has_linked_folder(side: Snapshot, root: Path) -> bool:
    """Whether a limit's folder is not where its name says, so that names cannot show it narrower."""
    folders: set[str] = set()
    for peers in side.graph.subjects:
        for access in peers.surface.accesses:
            for limit in access.terms.limits:
                if limit.kind in ABOUT_PATHS:
                    folders.update(
                        os.path.join(limit.base, os.path.expanduser(each)) for each in limit.values
                    )
    written = [os.path.join(root.resolve(), folder) for folder in folders]
    return any("\0" in path or os.path.realpath(path) != os.path.normpath(path) for path in written)


def _weakened(old: Snapshot, new: Snapshot, is_linked: bool) -> list[Weakening]:
    if old.fault:
        message = (
            f"the earlier policy cannot be read, so nothing is known of them: {quote(old.fault)}"
        )
        return [Weakening(kind="unknown", message=message)]
    if old.project is None:
        return []
    if new.project is None:
        return [Weakening(kind="unknown", message="the policy is gone")]
    return weakenings(_safeguards(old.project, is_linked), _safeguards(new.project, is_linked))


def _safeguards(project: Project, is_linked: bool) -> Safeguards:
    return Safeguards(
        policy=project.policy,
        toolbox=project.toolbox,
        agents=project.agents,
        rules=project.rules,
        tests=project.tests,
        has_linked_folder=is_linked,
    )


def _agent_diffs(old: Snapshot, new: Snapshot, is_linked: bool) -> list[AgentDiff]:
    # Agents that change alike share the work.
    compare_once = cache(partial(compare, surely=is_linked))

    @cache
    def changed(
        was: Side, now: Side, servers: tuple[str, ...], files: frozenset[str]
    ) -> SurfaceChange:
        change = compare_once(was, now)
        change = change._replace(openings=[*change.openings, *servers])
        if change.empty and files:
            return change._replace(notes=[f"the same tools; {listing(files)} changed"])
        runtime = now.peers.runtime
        if others := files & {SKILLS, runtime.servers_file} - {runtime.main_file}:
            return change._replace(notes=[*change.notes, f"{listing(others)} changed"])
        return change

    diffs = []
    for name in dict.fromkeys([*new.files, *old.files]):
        was, now = side_of(name, old.graph), side_of(name, new.graph)
        before, after = old.files.get(name, {}), new.files.get(name, {})
        files = frozenset(file for file in {*before, *after} if before.get(file) != after.get(file))
        if was and now:
            servers = server_changes(old.surfaces[name], new.surfaces[name]) if files else ()
            status, change = "changed", changed(was, now, servers, files)
        else:
            status, change = "added" if now else "removed", compare_once(was, now)
        restart = False
        if now:
            restart = bool(files.difference(now.peers.runtime.reread_files))
        if files or not change.empty:
            diffs.append(AgentDiff(name=name, status=status, change=change, restart=restart))
    return diffs


def _urgency(agent: AgentDiff) -> tuple[bool, bool, bool]:
    gains = [change for change in agent.change.tools if change.kind == "gained"]
    has_privileged = any(gain.privileged for gain in gains)
    has_indirect = any(gain.after == "indirect" for gain in gains)
    return not has_privileged, not has_indirect, not agent.change.new_access
