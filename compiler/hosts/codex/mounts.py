"""Which of the paths in a permission profile hold against a program that tries to get round them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

_GLOB = re.compile(r"[*?[]")


class Mounts:
    """`entries` pair a path, in a policy's syntax, with `write`, `read` or `deny`."""

    def __init__(self, entries: Sequence[tuple[str, Any]]) -> None:
        self._access = {
            PurePosixPath(path): each for path, each in entries if not _GLOB.search(path)
        }
        self._globs = [path for path, each in entries if _GLOB.search(path) and each == "deny"]

    def firm(self, access: str) -> list[str]:
        """The paths with this access that no narrower entry opens again, and no program can move."""
        looser = ("write", "read") if access == "deny" else ("write",)
        opened = [path for path, each in self._access.items() if each in looser]
        return [
            str(path) if path.name else f"{str(path).rstrip('/')}/**"
            for path, each in self._access.items()
            if each == access
            and not any(other.is_relative_to(path) for other in opened)
            and self._stays_put(path.parent)
        ]

    def hidden_globs(self) -> list[str]:
        """Those that name files, in a folder that stays put.

        Codex hides each file that matches when a command starts, and not its folder. A program can
        rename a folder that the glob relies on, and the next command reads what is in it.
        """
        sealed = []
        for glob in self._globs:
            folder = PurePosixPath(_GLOB.split(glob)[0] + "x").parent
            rest = str(PurePosixPath(glob).relative_to(folder))
            has_folders = rest == "**" or self._hides_contents(glob)
            is_by_name = re.fullmatch(r"(\*\*/)?[^/{\\]+", rest)
            if has_folders and is_by_name and self._stays_put(folder):
                sealed.append(glob.removeprefix("/") if glob.startswith("/**/") else glob)
        return sealed

    def _hides_contents(self, glob: str) -> bool:
        """Whether the files are hidden too in each folder that the glob matches."""
        is_top_hidden = self._access.get(PurePosixPath(glob.removeprefix("/**"))) == "deny"
        return f"{glob}/**" in self._globs or (is_top_hidden and f"/*{glob}/**" in self._globs)

    def hides_where_writable(self) -> bool:
        hidden = [path for path, access in self._access.items() if access == "deny"]
        hidden += map(PurePosixPath, self._globs)
        return any(self._is_writable(path.parent) for path in hidden)

    def hidden_twice(self, body: Path) -> Iterator[Path]:
        """The hidden folders outside the writable ones, in which a glob hides a file again."""
        names = [glob.partition("/**/")[2] for glob in self._globs if "/**/" in glob]
        names = [re.sub(r"/\*\*$", "/*", name) for name in names]
        for path, access in self._access.items():
            if access == "deny" and path.root == "/" and not self._is_writable(path.parent):
                folder = body / path.relative_to("/")
                if any(file.match(name) for file in folder.rglob("*") for name in names):
                    yield folder

    def links(self, body: Path) -> Iterator[Path]:
        """The symlinks in the body that would have to be mounted over, which cannot be done."""
        for path, access in self._access.items():
            needs_mount = access == "deny" or (access == "read" and self._is_writable(path.parent))
            is_in_body = path.root == "/" and path.name
            if needs_mount and is_in_body and (file := body / path.relative_to("/")).is_symlink():
                yield file

    def _stays_put(self, folder: PurePosixPath) -> bool:
        """A folder can be renamed if the one above it is writable, unless it is a mount."""
        way = (folder, *folder.parents)
        return all(each in self._access or not self._is_writable(each) for each in way)

    def _is_writable(self, path: PurePosixPath) -> bool:
        nearest = (self._access[each] for each in (path, *path.parents) if each in self._access)
        return bool(next(nearest, None) == "write")
