"""From a body's targets to the files that would change. Nothing is written here."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from ..artifacts.manifest import as_lf
from ..formats.block import with_block
from ..formats.text import read_if_present, shown
from ..model import ids
from ..model.findings import BadInput, Finding, Location
from ..model.policy import Skill
from ..model.surface import SKILLS
from ..model.words import quote
from .changes import FileChange
from .entries import has_section, with_entries
from .layout import Body
from .receipt import as_received, name_in, read_receipt, receipt_bytes
from .records import PlacedSettings, Share
from .settings import with_settings, without_keys
from .targets import (
    STARTING_FIELDS,
    Entries,
    MarkedBlock,
    PrivateStore,
    Receipt,
    SkillsFolder,
    Target,
    ToolsLine,
    WholeFile,
)


def missing_body(body: Body) -> Finding:
    finding = Finding(
        rule=ids.BODY,
        message="has no body: this folder is missing",
        at=Location(shown(body.folder)),
        help="create it",
    )
    return finding.about(body.agent.name)


class Planner:
    """`applied` is amac's share of each file so far."""

    def __init__(self, skills: Sequence[Skill], applied: Mapping[Path, Share]) -> None:
        self._skills = {(skill.name, skill.digest): skill for skill in skills}
        self._applied = applied

    def plan(self, body: Body, targets: Iterable[Target]) -> list[FileChange]:
        """Leaves every other file alone. Raises with everything that stands in the way."""
        changes: list[FileChange] = []
        problems: list[Finding] = []
        targets = list(targets)
        receipt = next((target for target in targets if isinstance(target, Receipt)), None)
        received = read_receipt(_resolved(body, receipt.path)) if receipt else {}
        for target in targets:
            try:
                changes += self._changes(body, target, received)
            except BadInput as error:
                problems += error.findings
        if problems:
            raise BadInput(*problems)
        if receipt:
            content = receipt_bytes(body, changes)
            file = WholeFile(path=receipt.path, content=content, is_committed=True)
            changes += self._changes(body, file, received)
        return changes

    def _changes(
        self, body: Body, target: Target, received: Mapping[str, PlacedSettings]
    ) -> Iterator[FileChange]:
        match target:
            case WholeFile():
                comes_by_git = target.is_committed and body.agent.portable
                yield _whole_file(body, target)._replace(comes_by_git=comes_by_git)
            case Entries():
                yield from self._entries(body, target, received)
            case MarkedBlock():
                yield self._block(body, target)
            case ToolsLine():
                yield _tools_line(body, target)
            case SkillsFolder():
                yield from self._skill_files(body, target)
            case PrivateStore():
                _resolved(body, target.folder / target.store)

    def _entries(
        self, body: Body, target: Entries, received: Mapping[str, PlacedSettings]
    ) -> Iterator[FileChange]:
        is_wanted = target.entries or target.settings or target.without
        if not is_wanted and not (received and body.holds(target.path)):
            return
        path = _resolved(body, target.path)
        earlier = self._applied.get(path, Share(agent=body.agent.name))
        if received and name_in(body, path) in received:
            earlier = as_received(earlier, received[name_in(body, path)])
        elif not is_wanted:
            return
        file, old = shown(path), read_if_present(path)
        new = without_keys(old, file, target.without)
        share = self._share(body, target, earlier)
        if new is None:
            share = replace(share, made="file")
        elif target.entries and not share.made and not has_section(new, file, share):
            share = replace(share, made="section")
        new, share = with_settings(new, file, share, target.settings)
        new = with_entries(new, file, share, target.entries, drop=earlier.names)
        is_amacs = bool(share.names or share.settings)
        yield FileChange(path=path, old=old, new=new, share=share if is_amacs else None)

    @staticmethod
    def _share(body: Body, target: Entries, earlier: Share) -> Share:
        fields = {*STARTING_FIELDS, *earlier.fields}
        for entry in target.entries.values():
            if isinstance(entry, dict):
                fields.update(entry)
        return Share(
            agent=body.agent.name,
            kind="entries",
            key=target.key or earlier.key,
            names=tuple(sorted(target.entries)),
            fields=tuple(sorted(fields)),
            comments=target.comments,
            made=earlier.made,
            settings=earlier.settings,
            made_keys=earlier.made_keys,
        )

    def _block(self, body: Body, target: MarkedBlock) -> FileChange:
        path = _resolved(body, target.path)
        old = read_if_present(path)
        earlier = self._applied.get(path, Share(agent=body.agent.name))
        made = "file" if old is None else earlier.made
        share = Share(agent=body.agent.name, kind="block", made=made)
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
                change = _whole_file(body, file)
                is_known = change.old is None or as_lf(change.old) in (pinned, content)
                if not is_known and change.path not in self._applied:
                    change = change._replace(own_skill=name)
                yield change


def taken_out(path: Path, share: Share) -> FileChange:
    """The file without amac's share. A card keeps its line: one with none would get every tool."""
    old = read_if_present(path)
    # Paths were recorded with every link resolved, so one that has a link now leads elsewhere.
    if old is None or share.kind == "card" or Path(os.path.realpath(path)) != path:
        new = old
    elif share.kind == "entries":
        new, _ = with_settings(old, shown(path), share, wanted=())
        new = with_entries(new, shown(path), share, {}, drop=share.names)
    elif share.kind == "block":
        new = with_block(old, "", shown(path))
        if not new and share.made:
            new = None
    else:
        new = None
    return FileChange(path=path, old=old, new=new, share=None)


def _resolved(body: Body, path: Path) -> Path:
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
    share = None if target.content is None else Share(agent=body.agent.name)
    old, new = read_if_present(path), target.content
    if target.is_committed and old is not None and as_lf(old) == new:
        new = old
    return FileChange(path=path, old=old, new=new, share=share, mode=target.mode)


def _tools_line(body: Body, target: ToolsLine) -> FileChange:
    path = _resolved(body, target.path)
    old = read_if_present(path)
    share = Share(agent=body.agent.name, kind="card")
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
