"""From a body's targets to the files that would change. Nothing is written here."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from ..artifacts.manifest import as_lf
from ..formats.block import with_block
from ..formats.config import parse_strictly
from ..formats.text import read_if_present, shown
from ..model import ids
from ..model.findings import BadInput, Finding, Location
from ..model.policy import Skill
from ..model.surface import SKILLS
from ..model.words import quote
from .changes import FileChange
from .layout import Body
from .plan_settings import merged_by_file, received_shares, settings_change
from .receipt import as_received, receipt_bytes
from .records import Share
from .targets import (
    MarkedBlock,
    PrivateStore,
    Receipt,
    SettingsFile,
    SkillsFolder,
    Target,
    ToolsLine,
    WholeFile,
)


class Planner:
    """`applied` is amac's share of each file so far."""

    def __init__(self, skills: Sequence[Skill], applied: Mapping[Path, Share]) -> None:
        self._skills = {(skill.name, skill.digest): skill for skill in skills}
        self._skill_sources = {skill.folder for skill in skills if skill.folder}
        self._applied = applied

    def plan(
        self, body: Body, targets: Iterable[Target], skills: Iterable[Skill] = ()
    ) -> list[FileChange]:
        """The change to each target's file. Raises with everything that stands in the way.

        `skills` are those that the agent's artifact brings with it.
        """
        self._skills.update({(skill.name, skill.digest): skill for skill in skills})
        targets = list(targets)
        receipts = [_resolved(body, each.path) for each in targets if isinstance(each, Receipt)]
        received = received_shares(body, receipts[0]) if receipts else {}
        # A file that only the receipt lists has settings to lose.
        targets = merged_by_file([*targets, *(SettingsFile(path, []) for path in received)])
        changes: list[FileChange] = []
        problems: list[Finding] = []
        for target in targets:
            try:
                changes += self._changes(body, target, received)
            except BadInput as error:
                problems += error.findings
        if problems:
            raise BadInput(*problems)
        return _with_receipt(body, changes, receipts[0]) if receipts else changes

    def is_skill_source(self, path: Path) -> bool:
        """Whether the file lies in a folder from which the policy takes a skill."""
        return not self._skill_sources.isdisjoint(path.parents)

    def _changes(
        self, body: Body, target: Target, received: Mapping[Path, Share]
    ) -> Iterator[FileChange]:
        match target:
            case WholeFile():
                yield _whole_file(body, target)
            case SettingsFile():
                yield from self._settings(body, target, received)
            case MarkedBlock():
                yield self._block(body, target)
            case ToolsLine():
                yield _tools_line(body, target)
            case SkillsFolder():
                yield from self._skill_files(body, target)
            case PrivateStore():
                _resolved(body, target.folder / target.store)

    def _earlier(self, body: Body, path: Path) -> Share:
        """What was amac's in the file, now as this agent's."""
        earlier = self._applied.get(path, Share(agents=()))
        return replace(earlier, agents=(body.agent.name,), applied="")

    def _settings(
        self, body: Body, target: SettingsFile, received: Mapping[Path, Share]
    ) -> Iterator[FileChange]:
        if not target.settings and Path(os.path.realpath(target.path)) not in received:
            return
        path = _resolved(body, target.path)
        earlier = replace(self._earlier(body, path), kind="settings")
        if path in received:
            earlier = as_received(earlier, received[path])
        change = settings_change(path, earlier, target.settings)
        if change.share:
            # A host skips a file that it cannot parse, and amac's settings with it.
            parse_strictly(change.new, shown(path), target.comments)
        yield change

    def _block(self, body: Body, target: MarkedBlock) -> FileChange:
        path = _resolved(body, target.path)
        old = read_if_present(path)
        is_new_file = old is None or self._earlier(body, path).is_new_file
        share = Share(agents=(body.agent.name,), kind="block", is_new_file=is_new_file)
        new = with_block(old or b"", target.text, shown(path))
        return FileChange(path=path, old=old, new=new, share=share)

    def _skill_files(self, body: Body, target: SkillsFolder) -> Iterator[FileChange]:
        for name, digest in target.pins.items():
            skill = self._skills.get((name, digest))
            if skill is None:
                raise BadInput(_missing_skill(body, name))
            for inner, pinned in skill.files.items():
                content = pinned
                if inner == "SKILL.md" and target.how_to_call:
                    content += target.how_to_call(skill).encode()
                mode = 0o755 if inner in skill.executables else None
                file = WholeFile(path=target.path / name / inner, content=content, mode=mode)
                file = file._replace(is_committed=body.agent.portable and mode is None)
                change = _whole_file(body, file)._replace(comes_by_git=False)
                if self.is_skill_source(change.path) and as_lf(change.old or b"") == as_lf(pinned):
                    # The host reads the user's own folder, which stays theirs.
                    continue
                is_known = change.old is None or as_lf(change.old) in (pinned, content)
                if not is_known and change.path not in self._applied:
                    change = change._replace(own_skill=name)
                yield change


def taken_out(path: Path, share: Share) -> FileChange:
    """The file without amac's share. A card keeps its line: one with none would get every tool."""
    old = read_if_present(path)
    # Paths were recorded with every link resolved, so one that has a link now leads elsewhere.
    if old is None or share.kind == "card" or Path(os.path.realpath(path)) != path:
        return given_up(path)
    if share.kind == "settings":
        return settings_change(path, share, wanted=())
    if share.kind == "block":
        rest = with_block(old, "", shown(path))
        return FileChange(path=path, old=old, new=None if share.is_new_file and not rest else rest)
    return FileChange(path=path, old=old, new=None)


def given_up(path: Path) -> FileChange:
    """No change to the file, but it is no longer this agent's."""
    old = read_if_present(path)
    return FileChange(path=path, old=old, new=old)


def missing_body(body: Body) -> Finding:
    finding = Finding(
        rule=ids.BODY,
        message="has no body: this folder is missing",
        at=Location(shown(body.folder)),
        help="create it",
    )
    return finding.about(body.agent.name)


def _with_receipt(body: Body, changes: list[FileChange], receipt: Path) -> list[FileChange]:
    """The changes and the receipt for them, which each share of settings then names."""
    shares = {}
    for index, change in enumerate(changes):
        if change.share and change.share.kind == "settings":
            shares[change.path] = replace(change.share, receipt=str(receipt))
            changes[index] = change._replace(share=shares[change.path])
    file = WholeFile(path=receipt, content=receipt_bytes(receipt, shares), is_committed=True)
    return [*changes, _whole_file(body, file)]


def _resolved(body: Body, path: Path) -> Path:
    """The path with every link followed. Raises if amac may not write there."""
    if body.holds(path):
        return Path(os.path.realpath(path))
    name = body.agent.name
    where = "its body" if body.agent.body else "the team's base"
    message = f"a symbolic link leads this file of {quote(name)} out of {where}"
    at = Location(shown(path))
    raise BadInput(
        Finding(rule=ids.SYMLINK, message=message, at=at, help="replace the link", agent=name)
    )


def _whole_file(body: Body, target: WholeFile) -> FileChange:
    path = _resolved(body, target.path)
    old, new = read_if_present(path), target.content
    if target.is_committed and old is not None and as_lf(old) == new:
        new = old
    return FileChange(
        path=path,
        old=old,
        new=new,
        share=None if new is None else Share(agents=(body.agent.name,)),
        mode=target.mode,
        comes_by_git=target.is_committed and body.agent.portable,
    )


def _tools_line(body: Body, target: ToolsLine) -> FileChange:
    path = _resolved(body, target.path)
    old = read_if_present(path)
    share = Share(agents=(body.agent.name,), kind="card")
    return FileChange(path=path, old=old, new=target.edit(old), share=share)


def _missing_skill(body: Body, skill: str) -> Finding:
    name = body.agent.name
    return Finding(
        rule=ids.SKILL,
        message=f"the artifact of {quote(name)} pins a version of skill {quote(skill)} that is not here",
        at=Location(shown(body.artifact / SKILLS)),
        help="check out the skill's folder and the policy from the artifact's revision, or compile anew",
        agent=name,
    )
