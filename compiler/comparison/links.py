"""Follows the symlinks in a limit's folders, so that limits are compared by where they lead."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ..model.limits import ABOUT_PATHS, Limit


def following_links(root: Path, real: Callable[[Path], Path]) -> Callable[[Limit], Limit]:
    """`root` holds the artifacts, and `real` follows symlinks as one side has them."""
    top = real(root)

    @cache
    def real_folder(base: str, folder: str) -> str:
        if "\0" in folder:
            return folder
        found = real(top / base / os.path.expanduser(folder))
        if os.path.isabs(os.path.expanduser(folder)):
            return found.as_posix()
        return Path(os.path.relpath(found, top)).as_posix()

    @cache
    def followed(limit: Limit) -> Limit:
        if limit.kind not in ABOUT_PATHS:
            return limit
        folders = tuple(real_folder(limit.base, folder) for folder in limit.values)
        return limit._replace(values=folders, base=".")

    return followed
