"""`amac diff`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ...artifacts.history import Commit, both_sides
from ...artifacts.lock import lock_path, parse_lock
from ...artifacts.manifest import as_lf
from ...comparison.links import following_links
from ...comparison.policies import weakenings
from ...comparison.safeguards import Safeguards
from ...comparison.servers import server_changes
from ...comparison.surfaces import Side, SurfaceChange, compare, side_of
from ...comparison.tools import match_tools
from ...formats.text import shown
from ...model.findings import Finding
from ...model.surface import SKILLS
from ...model.weakening import ToolMatch, Weakening
from ...model.words import listing, quote
from ...policy.globs import Source
from ..locate import POLICY_FILES, AnyPath, Paths, locate
from ..project import Project, open_project
from .snapshot import Snapshot, at_commit, working_tree


class AgentDiff(NamedTuple):
    """`status` is `added`, `removed`, `renamed` or `changed`."""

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
    tools = _match(old, new, paths.out.parent)
    agents = sorted(_agent_diffs(old, new, tools), key=_urgency)
    found = Diff(revision=revision, agents=agents, notes=notes, findings=new.findings)
    found.weakened = _weakened(old, new, tools)
    if not old.fault and (old.project is None or old.project.paths.policy is None):
        found.weakened = [*found.weakened, *_moved_policies(then, new.source, paths)]
    return found


def _moved_policies(then: Commit, now: Source, paths: Paths) -> Iterator[Weakening]:
    """Reports a policy that the earlier commit has elsewhere, or under a name that is not known."""
    lock = lock_path(paths.out)
    files = then.files_named({*POLICY_FILES, lock.name})
    unmatched = [file for file in files if not _exists(file, now)]
    with suppress(FileNotFoundError):
        if parse_lock(as_lf(then.read(lock)), lock).used_policy:
            unmatched.append(lock)
    if unmatched:
        message = "the earlier policy was in another place, so any safeguard may be gone: see "
        yield Weakening(kind="unknown", message=message + listing(map(shown, unmatched), 3))


def _exists(file: Path, source: Source) -> bool:
    with suppress(FileNotFoundError, NotADirectoryError):
        return file.name in source.entries(file.parent)
    return False


def _match(old: Snapshot, new: Snapshot, root: Path) -> ToolMatch:
    return match_tools(old.graph.toolbox, new.graph.toolbox)._replace(
        old_limit=following_links(root, old.source.real),
        new_limit=following_links(root, new.source.real),
    )


def _weakened(old: Snapshot, new: Snapshot, tools: ToolMatch) -> list[Weakening]:
    if old.fault:
        message = f"the earlier policy cannot be read, so any safeguard may be gone: {old.fault}"
        return [Weakening(kind="unknown", message=message)]
    if old.project is None:
        return []
    if new.project is None:
        return [Weakening(kind="unknown", message="the policy is gone")]
    return weakenings(_safeguards(old.project), _safeguards(new.project), tools)


def _safeguards(project: Project) -> Safeguards:
    return Safeguards(
        policy=project.policy,
        toolbox=project.toolbox,
        agents=project.agents,
        rules=project.rules,
        tests=project.tests,
    )


def _agent_diffs(old: Snapshot, new: Snapshot, tools: ToolMatch) -> list[AgentDiff]:
    # Agents that change alike share the work.
    compare_once = cache(partial(compare, tools=tools))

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

    diffs, old_names = [], _renamed(old, new)
    for name in dict.fromkeys([*new.files, *old.files]):
        if name in old_names.values():
            continue
        was, now = side_of(old_names.get(name, name), old.graph), side_of(name, new.graph)
        before, after = old.files.get(name, {}), new.files.get(name, {})
        files = frozenset(file for file in {*before, *after} if before.get(file) != after.get(file))
        if name in old_names:
            status, change = "renamed", compare_once(was, now)
            change = change._replace(notes=[f"it was {quote(old_names[name])}", *change.notes])
        elif was and now:
            servers = server_changes(old.surfaces[name], new.surfaces[name], tools) if files else ()
            status, change = "changed", changed(was, now, servers, files)
        else:
            status, change = "added" if now else "removed", compare_once(was, now)
        restart = False
        if now:
            restart = bool(files.difference(now.peers.runtime.reread_files))
        if files or not change.empty:
            diffs.append(AgentDiff(name=name, status=status, change=change, restart=restart))
    return diffs


def _renamed(old: Snapshot, new: Snapshot) -> dict[str, str]:
    """The old name of each team member that has replaced the one other with the same artifact."""
    gone, come = _members_only_in(old, new), _members_only_in(new, old)
    alike = (files for files in gone.keys() & come.keys() if len(gone[files] + come[files]) == 2)
    return {come[files][0]: gone[files][0] for files in alike}


def _members_only_in(side: Snapshot, other: Snapshot) -> dict[object, list[str]]:
    """Grouped by their artifacts."""
    members = side.project.team.members if side.project and side.project.team else {}
    found: dict[object, list[str]] = defaultdict(list)
    for name in side.files.keys() & members.keys() - other.files.keys():
        found[frozenset(side.files[name].items())].append(name)
    return found


def _urgency(agent: AgentDiff) -> tuple[bool, bool, bool]:
    gains = [change for change in agent.change.tools if change.kind == "gained"]
    has_privileged = any(gain.privileged for gain in gains)
    has_indirect = any(gain.after == "indirect" for gain in gains)
    return not has_privileged, not has_indirect, not agent.change.new_access
