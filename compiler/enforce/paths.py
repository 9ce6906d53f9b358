"""Where a path really leads on this machine. One that a server could read otherwise is refused."""

import os
import re
import stat
import unicodedata

_MOST_LINKS = 40
_LONGEST_PATH = 4096
# Servers expand `~` and variables, strip quotes and blanks, and take a backslash for a slash.
_READ_TWO_WAYS = re.compile(r"""^~|[\x00-\x1f\x7f\\\ud800-\udfff]|\$[\w{]|^[\s"']|[\s"']$""")
_URL = re.compile(r"[A-Za-z][\w+.-]*://")


class Unclear(Exception):
    """Why a value does not pass."""


def real_path(written: str, base: str) -> str:
    """The absolute path with no link and no `..` in it. The file need not exist yet.

    `base` is a real folder, where a relative path starts.
    """
    if not written or len(written) > _LONGEST_PATH:
        raise Unclear("the path is empty, or too long")
    if _READ_TWO_WAYS.search(written) or _URL.match(written):
        raise Unclear(
            "the path is not plain: give it with no `~`, `$`, quotes, backslash or scheme"
        )
    path = _resolved(written, base)
    if _READ_TWO_WAYS.search(path):
        raise Unclear("the path leads to a name that a server could read in two ways")
    return path


def real_folder(written: str, base: str = "/") -> str:
    return _resolved(os.path.expanduser(written), base)


def _resolved(path: str, base: str) -> str:
    """Unlike `os.path.realpath`, it refuses a loop and a name that it cannot look at."""
    resolved = "" if path.startswith("/") else base.rstrip("/")
    links = 0
    waiting = path.split("/")[::-1]
    while waiting:
        name = waiting.pop()
        if name == "..":
            resolved = resolved.rpartition("/")[0]
        elif name not in ("", "."):
            target = _link_target(resolved, name)
            if target is None:
                resolved += "/" + name
                continue
            links += 1
            if links > _MOST_LINKS:
                raise Unclear("the path goes through too many links")
            if target.startswith("/"):
                resolved = ""
            waiting += target.split("/")[::-1]
    return resolved or "/"


def _link_target(folder: str, name: str) -> str | None:
    path = f"{folder}/{name}"
    try:
        if stat.S_ISLNK(os.lstat(path).st_mode):
            return os.readlink(path)
    except (FileNotFoundError, NotADirectoryError):
        _refuse_a_twin(folder or "/", name)
    except (OSError, ValueError):
        raise Unclear("the path cannot be followed") from None
    return None


def _refuse_a_twin(folder: str, missing: str) -> None:
    """For a name that is missing, some servers take one that is spelt with other code points."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        raise Unclear("the path cannot be followed") from None
    if _composed(missing) in map(_composed, names):
        raise Unclear("the path has a name that looks like another, and is spelt differently")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def may_overlap(path: str, folder: str) -> bool:
    """Whether either is inside the other, even on a file system that ignores case."""
    path, folder = _composed(path).casefold(), _composed(folder).casefold()
    return is_inside(path, folder) or is_inside(folder, path)
