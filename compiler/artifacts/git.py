"""Runs git, and passes on its reason when it refuses."""

import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from ..model.findings import CannotRun
from ..model.words import printable

# A hook is given these for the outer repository, and they would mislead git in a submodule.
_OUTER_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_SUBMODULE_PATH = re.compile(r'^\s*path\s*=\s*"?(.*?)"?\s*$', re.MULTILINE)


class Repository:
    """`folder` is its top or, for a submodule that is not checked out, its git folder."""

    def __init__(self, folder: Path, is_submodule: bool = False) -> None:
        self.folder = folder
        self._is_submodule = is_submodule

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        if repository_root(folder) is None and "GIT_DIR" not in os.environ:
            help = "check in its artifacts first"
            raise CannotRun("the project is not in a git repository", help)
        top = cls(folder).output("rev-parse", "--show-toplevel")
        return cls(Path(os.fsdecode(top.rstrip(b"\r\n"))).resolve())

    def output(self, *args: str, feed: bytes = b"") -> bytes:
        done = self._run(args, feed)
        if done.returncode != 0:
            raise _refusal(done)
        return done.stdout

    def answer(self, *args: str) -> str | None:
        """The output of a command that looks something up, or None if it finds nothing."""
        done = self._run(args)
        if done.returncode == 1:
            return None
        if done.returncode != 0:
            raise _refusal(done)
        return os.fsdecode(done.stdout).strip()

    def commit_named(self, name: str) -> str | None:
        return self.answer("rev-parse", "--verify", "-q", "--end-of-options", name + "^{commit}")

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        stream = self.output("cat-file", "--batch", feed="".join(f"{id}\n" for id in ids).encode())
        # Each blob comes as a line of id, kind and size, then its content and a line feed.
        contents = {}
        position = 0
        while position < len(stream):
            line_end = stream.index(b"\n", position)
            id, *_, size = stream[position:line_end].decode().split()
            if size == "missing":
                raise CannotRun(f"git does not have object `{id}`", "fetch the whole history")
            start = line_end + 1
            end = start + int(size)
            contents[id] = stream[start:end]
            position = end + 1
        return contents

    def indexed_files(self) -> set[Path]:
        return self._listed("ls-files", "-z", "--cached", "--recurse-submodules")

    def tracked_files(self) -> set[Path]:
        """The files of the next commit. One that was only announced with `add -N` is not."""
        announced = self._listed("diff-files", "-z", "--name-only", "--diff-filter=A")
        return self.indexed_files() - announced

    def untracked_names(self) -> list[str]:
        """Those that it ignores too. They are text, since there can be very many."""
        names = os.fsdecode(self.output("ls-files", "-z", "--others")).split("\0")
        return [f"{self.folder}/{name}" for name in names if name]

    def once_committed(self, files: Iterable[Path]) -> list[Path]:
        """The files that some commit has under their names, with the content that they have now."""
        plain = [each for each in files if each.is_file() and os.access(each, os.R_OK)]
        plain = [each for each in plain if not each.is_symlink() and str(each).isprintable()]
        if not plain:
            return []
        names = b"\n".join(map(os.fsencode, plain))
        blobs = self.output("hash-object", "--no-filters", "--stdin-paths", feed=names)
        known = self.output("cat-file", "--batch-check", feed=blobs).decode().splitlines()
        search = ("log", "--all", "-1", "--format=%H", "--find-object")
        return [
            file
            for file, (blob, kind, *_) in zip(plain, map(str.split, known), strict=True)
            if kind == "blob" and self.output(*search, blob, "--", str(file))
        ]

    def changed_submodules(self) -> set[Path]:
        """The submodules whose files are not those of the commit that is staged for them."""
        changed = self._listed("diff-files", "-z", "--name-only", "--ignore-submodules=untracked")
        return {path for path in changed if is_submodule(path)}

    def _listed(self, *args: str) -> set[Path]:
        return {self.folder / os.fsdecode(name) for name in self.output(*args).split(b"\0") if name}

    def _run(self, args: Iterable[str], feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        command = ["git", "--literal-pathspecs"]
        env = dict(os.environ)
        if self._is_submodule:
            command.append("--work-tree=.")
            env = {name: text for name, text in env.items() if name not in _OUTER_VARIABLES}
        try:
            return subprocess.run(
                [*command, *args], cwd=self.folder, env=env, input=feed, capture_output=True
            )
        except FileNotFoundError:
            raise CannotRun("`git` was not found", "install it, or put it on the PATH") from None


def _refusal(done: subprocess.CompletedProcess[bytes]) -> CannotRun:
    """git's first line is the cause. Any others are its advice, such as `safe.directory`."""
    cause, _, advice = done.stderr.decode(errors="replace").strip().partition("\n")
    message = f"git refuses: {printable(cause.removeprefix('fatal: '))}"
    return CannotRun(message, " ".join(advice.split()) or "see what `git status` says")


def repository_root(folder: Path) -> Path | None:
    """Finds the top without git, which a CI container may lack."""
    resolved = folder.resolve()
    for each in (resolved, *resolved.parents):
        # A sandbox can leave an empty folder of that name.
        if (each / ".git").is_file() or os.path.lexists(each / ".git/HEAD"):
            return each
    return None


def is_submodule(folder: Path) -> bool:
    """Whether `.gitmodules` lists the folder. This needs no git, and no checkout of it."""
    real = folder.resolve()
    root = repository_root(real.parent)
    if root is None or not (root / ".gitmodules").is_file():
        return False
    paths = _SUBMODULE_PATH.findall(os.fsdecode((root / ".gitmodules").read_bytes()))
    return real in [root / path for path in paths]
