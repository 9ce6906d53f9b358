"""Files as a commit has them, through its symlinks and into its submodules."""

import errno
import os
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..formats.text import read_bytes, shown
from ..model.findings import CannotRun
from ..model.words import quote
from .folders import Kind, entries_on_disk
from .git import Repository
from .links import follow, target_on_disk

_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)")
_SUBMODULE = "160000"
_KINDS: dict[str, Kind] = {"040000": "folder", _SUBMODULE: "folder", "120000": "link"}


class _Entry(NamedTuple):
    mode: str
    id: str
    repository: Repository

    @property
    def kind(self) -> Kind:
        return _KINDS.get(self.mode, "file")


class Commit:
    """A path outside the repository has no history, so it is read as it is on disk."""

    def __init__(self, name: str, inside: Path) -> None:
        self._repository = Repository.around(inside)
        self._top = self._repository.folder
        id = self._repository.commit_named(name)
        if id is None:
            help = "name a commit, a branch or a tag; in a shallow clone, fetch more history"
            raise CannotRun(f"git has no revision {quote(name)}", help)
        self.id = id
        self._folders: dict[Path, dict[str, _Entry]] = defaultdict(dict)
        self._blobs: dict[str, bytes] = {}
        self._add_tree(self._top, self._repository, id)

    def covers(self, path: Path) -> bool:
        """Whether the path leads to a place in the repository."""
        return self.real(path).is_relative_to(self._top)

    def real(self, path: Path) -> Path:
        return follow(path, self._link_target).real

    def read(self, path: Path) -> bytes:
        real = self.real(path)
        if not real.is_relative_to(self._top):
            return read_bytes(real)
        entry = self._entry(real)
        if entry is None or entry.kind != "file":
            raise _os_error(errno.EISDIR if entry else errno.ENOENT, path)
        return self._content(entry)

    def entries(self, folder: Path) -> dict[str, Kind]:
        real = self.real(folder)
        if not real.is_relative_to(self._top):
            return entries_on_disk(real)
        entry = self._entry(real)
        if real != self._top and (entry is None or entry.kind != "folder"):
            raise _os_error(errno.ENOTDIR if entry else errno.ENOENT, folder)
        return {name: each.kind for name, each in self._children(real).items()}

    def tree(self, folder: Path) -> dict[str, bytes]:
        """The files in each subfolder of a folder, by their POSIX paths within it."""
        if not self.covers(folder):
            help = "check them in beside the policy"
            raise CannotRun("the artifacts lie outside the git repository", help)
        top, files = self.real(folder), {}
        for subfolder, entry in self._children(top).items():
            real = self.real(top / subfolder) if entry.kind == "link" else top / subfolder
            for name, each in self._children(real).items():
                file = self._entry(self.real(real / name)) if each.kind == "link" else each
                if file and file.kind == "file":
                    files[f"{subfolder}/{name}"] = file
        for repository in {file.repository for file in files.values()}:
            ids = {file.id for file in files.values() if file.repository is repository}
            self._blobs |= repository.blobs(ids)
        return {name: self._blobs[file.id] for name, file in files.items()}

    def files_named(self, names: Collection[str]) -> list[Path]:
        folders = self._folders.items()
        return sorted(folder / name for folder, files in folders for name in names if name in files)

    def common_ancestor(self, other: "Commit") -> "Commit":
        found = self._repository.answer("merge-base", self.id, other.id)
        if found is None:
            raise CannotRun("the two revisions have no common ancestor", "fetch more history")
        return Commit(found, self._top)

    def _link_target(self, path: Path) -> str | None:
        """A symlink that git does not track belongs to this machine, so it counts in any commit."""
        if entry := self._entry(path):
            return os.fsdecode(self._content(entry)) if entry.kind == "link" else None
        target = target_on_disk(path)
        return None if target is None or path in self._tracked_now else target

    @cached_property
    def _tracked_now(self) -> set[Path]:
        return self._repository.tracked_files()

    def _content(self, entry: _Entry) -> bytes:
        if entry.id not in self._blobs:
            self._blobs |= entry.repository.blobs([entry.id])
        return self._blobs[entry.id]

    def _entry(self, real: Path) -> _Entry | None:
        if real == self._top or not real.is_relative_to(self._top):
            return None
        return self._children(real.parent).get(real.name)

    def _children(self, real: Path) -> dict[str, _Entry]:
        """A submodule is listed when it is first entered."""
        if real not in self._folders:
            entry = self._entry(real)
            if entry and entry.mode == _SUBMODULE:
                self._add_tree(real, self._submodule(real, entry), entry.id)
        return self._folders[real]

    def _add_tree(self, top: Path, repository: Repository, commit: str) -> None:
        listing = repository.output("ls-tree", "-r", "-t", "-z", "--full-tree", commit)
        by_folder: dict[str, dict[str, _Entry]] = defaultdict(dict)
        for line in filter(None, os.fsdecode(listing).split("\0")):
            head, _, path = line.partition("\t")
            mode, _, id = head.split()
            folder, _, name = path.rpartition("/")
            by_folder[folder][name] = _Entry(mode=mode, id=id, repository=repository)
        self._folders.update({top / folder: each for folder, each in by_folder.items()})

    def _submodule(self, folder: Path, entry: _Entry) -> Repository:
        """Finds its commit in its checkout, or where git keeps one that was moved or removed."""
        kept = self._top / os.fsdecode(
            self._repository.output("rev-parse", "--git-path", "modules").rstrip(b"\r\n")
        )
        checkouts = [folder] if (folder / ".git").exists() else []
        git_folders = (each.parent for each in kept.glob("**/objects"))
        for candidates in (checkouts, git_folders):
            for each in candidates:
                repository = Repository(each, is_submodule=True)
                if repository.commit_named(entry.id):
                    return repository
        message = f"this clone lacks commit `{entry.id[:12]}` of submodule {quote(shown(folder))}"
        raise CannotRun(message, "fetch the submodule with its whole history")


def _os_error(code: int, path: Path) -> OSError:
    return OSError(code, os.strerror(code), str(path))


def both_sides(written: str, inside: Path) -> tuple[Commit, Commit | None]:
    """`A` is set against the working tree, `A..B` against B, and `A...B` is B since they parted."""
    found = _RANGE.fullmatch(written)
    if found is None:
        return Commit(written, inside), None
    first, dots, second = found.groups()
    if ".." in second:
        raise CannotRun(f"{quote(written)} is not a range", "write `A..B`")
    old, new = Commit(first or "HEAD", inside), Commit(second or "HEAD", inside)
    if dots == "...":
        old = old.common_ancestor(new)
    return old, new
