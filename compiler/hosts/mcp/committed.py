"""A portable agent's host files as a commit has them, for `check`. Nothing of one machine counts."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...artifacts.git import Repository, repository_root
from ...deploy.changes import FileChange
from ...deploy.layout import Body
from ...deploy.plan import Planner
from ...deploy.targets import Receipt, SettingsFile, SkillsFolder, Target
from ...formats.text import shown
from ...model import ids
from ...model.findings import BadInput, CannotRun, Finding, Location
from ..base import Live
from .audit import audit
from .disks import RealDisk
from .entry import targets
from .installed import installed_hosts


class CommittedDisk(RealDisk):
    """The files below the repository's root, or the project's, but for those that git ignores."""

    is_real = False

    def __init__(self, project: Path) -> None:
        root = repository_root(project)
        self.repository = Repository(root) if root else None
        self._root = root or project.resolve()

    def find(self, folder: Path, pattern: str) -> list[Path]:
        if not folder.resolve().is_relative_to(self._root):
            return []
        return [file for file in super().find(folder, pattern) if not self.ignores(file)]

    def ignores(self, file: Path) -> bool:
        if self.repository is None:
            return False
        try:
            ask = ("--no-literal-pathspecs", "check-ignore", "--", str(file.resolve()))
            return self.repository.answer(*ask) is not None
        except CannotRun:
            # A CI container may lack git, and its checkout has only what was committed.
            return False


def as_committed(body: Body, live: Live, tracked: bool) -> Live:
    """The surface under those files, with what `apply` would still change and `audit` fails on.

    Outside a repository nothing is committed, so there a body need not have been applied yet.
    """
    disk = CommittedDisk(body.layout.root)
    try:
        wanted = [
            each
            for each in targets(body, live.files, disk=disk, converts=False)
            if _is_committed(each, disk)
        ]
        if not (disk.repository or _was_applied(body, wanted, disk)):
            return live
        changes = Planner(skills=[], applied={}).plan(body, wanted)
    except BadInput as error:
        return live._replace(findings=list(error.findings))
    audited = audit(body, live, disk)
    found = [each for each in audited.findings if each.severity == "error"]
    found += _not_applied(body, changes, wanted)
    if tracked and disk.repository:
        found += _untracked(body, changes, disk.repository)
    return audited._replace(findings=found)


def _is_committed(target: Target, disk: CommittedDisk) -> bool:
    """A file that has only servers may be kept out of git, since their entries can hold secrets."""
    if isinstance(target, SettingsFile) and all(each.kind == "entry" for each in target.settings):
        return not disk.ignores(target.path)
    return not isinstance(target, SkillsFolder)


def _was_applied(body: Body, wanted: Sequence[Target], disk: CommittedDisk) -> bool:
    has_receipt = any(isinstance(each, Receipt) and each.path.exists() for each in wanted)
    return has_receipt or any(host.gateways() for host in installed_hosts(body, disk))


def _not_applied(
    body: Body, changes: Sequence[FileChange], wanted: Sequence[Target]
) -> Iterator[Finding]:
    receipts = {each.path.resolve() for each in wanted if isinstance(each, Receipt)}
    for change in changes:
        if change.changes and change.path not in receipts:
            yield Finding(
                rule=ids.DRIFTED,
                message="has a host's file that is not as its artifact asks, so the proof does not hold there",
                at=Location(shown(change.path)),
                help="run `amac apply`, and commit the file",
            ).about(body.agent.name)


def _untracked(
    body: Body, changes: Sequence[FileChange], repository: Repository
) -> Iterator[Finding]:
    tracked = repository.tracked_files()
    for change in changes:
        entries = change.share.entries if change.share else ()
        may_hold_secrets = any(entry.value.get("env") for entry in entries)
        if change.old is not None and change.path not in tracked and not may_hold_secrets:
            yield Finding(
                rule=ids.UNTRACKED,
                message="has a host's file that is not tracked by git, so a commit lacks it",
                at=Location(shown(change.path)),
                help="`git add` it",
            ).about(body.agent.name)
