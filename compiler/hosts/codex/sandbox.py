"""The permission profile that makes Codex's sandbox hold a role's `files` and `web`.

Each path in a profile becomes a mount, which explains its habits:

- Only a folder can be writable, and only one that exists.
- A path that is missing from a writable folder shows as an empty file, which git would add. That
  file goes when its command ends, and the path is then open to any command that still runs.
- A mount cannot be renamed, but the folders above it can. So those are made mounts too.
- Outside the writable folders, Codex cannot start if a hidden folder has a hidden file in it.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath as Place
from typing import Any

from ...model.boundaries import Boundary
from ...model.limits import is_on_host

# Not `/tmp`, where people try projects out: a program could move one that lies there.
TEMPORARY = "/var/tmp"
_BODY = Place(".")
_GIT = Place(".git")
_WILDCARD = re.compile(r"[*?[\\]")
# No path is deeper. Without a number, Codex warns of each `**` when it starts.
_ANY_DEPTH = 2048
# While no path is denied, a user's `allow` rule runs its command outside the sandbox.
_NEVER_THERE = "/.amac-keeps-the-sandbox-on"


class Profile:
    """`access` has `write`, `read` or `deny` for each place, which starts at the body, `~` or `/`."""

    def __init__(self, boundaries: Sequence[Boundary], caches: Sequence[str], writes: bool) -> None:
        self._boundaries = boundaries
        self._writes = writes
        hidden = self._patterns("files.hidden")
        read_only = [each for each in self._patterns("files.read_only") if _is_anchored(each)]
        kept = {_place(each): "read" for each in read_only + self._own() if _is_literal(each)}
        kept |= {_place(each): "deny" for each in hidden if _is_literal(each)}
        writable = [*self._writable(), _GIT, *map(_place, caches)] if writes else []

        self.access = {_BODY: "read"}
        self.access |= {each: "write" for each in writable if not _is_below(each, list(kept))}
        self._roots = [place for place, access in self.access.items() if access == "write"]
        # Codex fails to start if a missing place has another below it.
        self._kept = [each for each in kept if not _is_below(each.parent, list(kept))]
        denied = [each for each in kept if kept[each] == "deny"]
        self._kept += [each for each in denied if not _is_below(each.parent, denied)]
        self.access |= {each: kept[each] for each in self._kept}
        self._globs = [glob for each in hidden for glob in _globs(each)]
        self._pin_folders([each.parent for each in kept] + [*map(_fixed_folder, self._globs)])
        self._folders = {_place(each) for each in hidden + read_only if each.endswith("/")}
        if self._globs:
            self._hide_file_by_file([each for each in denied if each in self._folders])

    def filesystem(self) -> dict[str, Any]:
        entries = {str(place): access for place, access in sorted(self.access.items())}
        entries |= dict.fromkeys(self._globs, "deny")
        outside = {path: access for path, access in entries.items() if _is_outside(path)}
        temporary = {TEMPORARY: "write"} if self._writes else {}
        return {
            "glob_scan_max_depth": _ANY_DEPTH,
            ":root": "read",
            **temporary,
            _NEVER_THERE: "deny",
            **outside,
            ":workspace_roots": {path: entries[path] for path in entries if path not in outside},
        }

    def network(self) -> dict[str, Any] | None:
        """None for a role with no `web`. Codex's list of hosts takes no ports."""
        lists = [patterns for key, patterns in self._boundaries if key == "web"]
        if not lists:
            return None
        names = [[re.sub(r":(\d+|\*)$", "", host) for host in hosts] for hosts in lists]
        in_all = [
            name
            for name in sorted(set().union(*names))
            if all(any(is_on_host(name, other) for other in each) for each in names)
        ]
        if not in_all:
            return {"enabled": False}
        return {"enabled": True, "domains": dict.fromkeys(in_all, "allow")}

    def preparation(self) -> str:
        """A shell line that makes the missing folders, and has git ignore the missing files.

        First it removes the stand-ins that Codex left as it started: empty files, with mode 444.
        """
        own = [*map(_place, self._own())]
        exposed = [each for each in self._kept if _is_below(each, self._roots) and each not in own]
        folders = [place for place, access in self.access.items() if access == "write"]
        folders += [each for each in exposed if each in self._folders]
        folders = [each for each in folders if each != _BODY and not each.is_relative_to(_GIT)]
        files = [each for each in exposed if each not in folders and not _is_outside(str(each))]
        steps = []
        if in_body := [each for each in folders + files if not _is_outside(str(each))]:
            remove = 'find "./$f" -maxdepth 0 -type f -size 0 -perm 444 -delete'
            steps.append(f"for f in {_shell_words(in_body)}; do {remove}; done")
        if folders:
            steps.append(f"mkdir -p -- {_shell_words(folders)}")
        if files:
            ignore = 'git check-ignore -q -- "$f" || echo "/$f" >>.git/info/exclude'
            steps.append(f'for f in {_shell_words(files)}; do [ -e "$f" ] || {ignore}; done')
        return f"{{ {'; '.join(steps)}; }} 2>/dev/null; true" if steps else ""

    def _patterns(self, wanted: str) -> list[str]:
        return [each for key, patterns in self._boundaries if key == wanted for each in patterns]

    def _own(self) -> list[str]:
        """Those that are sure to exist, which the settings of other hosts are not."""
        own = [each for each in self._patterns("own") if each.startswith("./")]
        sure = ("./.git/", "./.codex/")
        return [each for each in own if each.startswith(sure) or not each.startswith("./.")]

    def _writable(self) -> list[Place]:
        """The folders that every `files.write` covers. A file or a glob needs the folder round it."""
        lists = [
            [folder for each in patterns for folder in _folder_to_write(each)]
            for key, patterns in self._boundaries
            if key == "files.write"
        ]
        found = [folder for folders in lists for folder in folders] if lists else [_BODY]
        return [each for each in found if all(_is_below(each, folders) for folders in lists)]

    def _hide_file_by_file(self, folders: Sequence[Place]) -> None:
        """For the folders of the body in which a glob could match, and so keep Codex from starting."""
        for folder in folders:
            if not (_is_outside(str(folder)) or _is_below(folder, self._roots)):
                self.access.pop(folder, None)
                self._globs.append(f"{folder}/**")

    def _pin_folders(self, folders: Sequence[Place]) -> None:
        for folder in folders:
            for each in (folder, *folder.parents):
                if _is_below(each, self._roots) and not _is_below(each, self._kept):
                    self.access[each] = "write"


def _place(pattern: str) -> Place:
    """A name that matches at any depth is taken at the top."""
    if pattern.startswith("//"):
        return Place(pattern[1:])
    return Place(pattern.lstrip("/"))


def _is_literal(pattern: str) -> bool:
    return not _WILDCARD.search(pattern)


def _is_anchored(pattern: str) -> bool:
    return "/" in pattern.rstrip("/")


def _is_outside(path: str) -> bool:
    return path == "~" or path.startswith(("~/", "/"))


def _is_below(place: Place, folders: Sequence[Place]) -> bool:
    same_side = [each for each in folders if _is_outside(str(each)) == _is_outside(str(place))]
    return any(map(place.is_relative_to, same_side))


def _fixed_folder(path: str) -> Place:
    """The folder before the first wildcard."""
    return Place(_WILDCARD.split(path)[0] + "x").parent


def _folder_to_write(pattern: str) -> Iterator[Place]:
    """Nothing for a file outside the body, whose folder could be the whole home."""
    pattern = re.sub(r"/\*\*$", "/", pattern)
    if pattern.endswith("/") and _is_literal(pattern):
        yield _place(pattern)
    elif not _is_outside(str(_place(pattern))):
        yield _fixed_folder(str(_place(pattern)))


def _globs(pattern: str) -> list[str]:
    """Codex matches a glob against files only, before each command. It does not search all of `/`."""
    if "\\" in pattern or (_is_literal(pattern) and _is_anchored(pattern)):
        return []
    glob = str(_place(pattern)) if _is_anchored(pattern) else f"**/{_place(pattern)}"
    if _fixed_folder(glob) == Place("/"):
        return []
    if glob.endswith("/**"):
        return [glob]
    # A plain name at the top has an entry of its own.
    contents = f"*/{glob}/**" if _is_literal(pattern) else f"{glob}/**"
    return [contents] if pattern.endswith("/") else [glob, contents]


def _shell_words(places: Sequence[Place]) -> str:
    paths = sorted(set(map(str, places)))
    return " ".join(
        f"~/{shlex.quote(path[2:])}" if path.startswith("~/") else shlex.quote(path)
        for path in paths
    )
