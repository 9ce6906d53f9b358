"""Files as they were at a git revision."""

import errno
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from ..model.findings import CannotRun
from ..model.words import quote


class Revision:
    def __init__(self, name: str, inside: Path) -> None:
        self._top = inside
        top = self._git("rev-parse", "--show-toplevel")
        if top is None:
            help = "check in its artifacts first"
            raise CannotRun("the project is not in a git repository", help)
        self._top = Path(os.fsdecode(top.rstrip(b"\r\n"))).resolve()
        as_commit = name + "^{commit}"
        commit = self._git("rev-parse", "--verify", "--quiet", "--end-of-options", as_commit)
        if commit is None:
            help = "name a commit, a branch or a tag"
            raise CannotRun(f"git has no revision {quote(name)}", help)
        self._commit = commit.decode().strip()

    @property
    def commit(self) -> str:
        return self._commit

    def covers(self, path: Path) -> bool:
        """Whether the path lies in the repository."""
        return self._within_repository(path) is not None

    def _git(self, *args: str, feed: bytes = b"") -> bytes | None:
        done = _run(self._top, args, feed)
        if done.returncode != 0:
            return None
        return done.stdout

    def _within_repository(self, path: Path) -> str | None:
        resolved = path.resolve()
        if not resolved.is_relative_to(self._top):
            return None
        return resolved.relative_to(self._top).as_posix()

    def read(self, path: Path) -> bytes:
        """A file outside the repository has no history, so it is read as it is."""
        inner = self._within_repository(path)
        if inner is None:
            return path.read_bytes()
        data = self._git("cat-file", "blob", f"{self._commit}:{inner}")
        if data is None:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
        return data

    def tree(self, folder: Path) -> dict[str, bytes]:
        """Every file below a folder, by its POSIX path within it."""
        inner = self._within_repository(folder)
        if inner is None:
            help = "check them in beside the policy"
            raise CannotRun("the artifacts lie outside the git repository", help)
        listing = self._git("ls-tree", "-r", "-z", self._commit, "--", inner) or b""
        blobs = {}
        for entry in filter(None, listing.split(b"\0")):
            head, _, path = entry.partition(b"\t")
            _, kind, blob = head.split()
            if kind == b"blob":
                blobs[os.fsdecode(path).removeprefix(inner + "/")] = blob
        contents = self._blobs(set(blobs.values()))
        return {name: contents[blob] for name, blob in blobs.items()}

    def _blobs(self, names: Iterable[bytes]) -> dict[bytes, bytes]:
        wanted = b"".join(name + b"\n" for name in names)
        stream = self._git("cat-file", "--batch", feed=wanted) or b""
        # Each blob comes as a line of name, kind and size, then its content and a line feed.
        contents = {}
        position = 0
        while position < len(stream):
            line_end = stream.index(b"\n", position)
            name, _, size = stream[position:line_end].split()
            start = line_end + 1
            end = start + int(size)
            contents[name] = stream[start:end]
            position = end + 1
        return contents


def repository_root(folder: Path) -> Path | None:
    """Found without git, which a CI container may lack, or which may refuse another user's clone."""
    resolved = folder.resolve()
    for each in (resolved, *resolved.parents):
        if os.path.lexists(each / ".git"):
            return each
    return None


def tracked_files(root: Path) -> set[Path]:
    """Those that the next commit will have. One that was only announced with `add -N` is not."""
    in_index = _listed(root, "ls-files", "-z", "--cached", "--recurse-submodules")
    announced = _listed(root, "diff-files", "-z", "--name-only", "--diff-filter=A")
    return in_index - announced


def _listed(root: Path, *args: str) -> set[Path]:
    done = _run(root, args)
    if done.returncode != 0:
        said = done.stderr.decode(errors="replace").partition("\n")[0]
        raise CannotRun(f"git cannot list its files: {quote(said)}", "see what `git status` says")
    return {root / os.fsdecode(name) for name in done.stdout.split(b"\0") if name}


def _run(
    folder: Path, args: Iterable[str], feed: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    command = ["git", "--literal-pathspecs", *args]
    try:
        return subprocess.run(command, cwd=folder, input=feed, capture_output=True)
    except FileNotFoundError:
        raise CannotRun("`git` was not found", "install it, or put it on the PATH") from None
