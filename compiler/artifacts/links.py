"""Follows the symlinks in a path one at a time, on disk or in a commit."""

import errno
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

_MOST_LINKS = 40


class Followed(NamedTuple):
    """`real` is where a path leads, and `links` are the symlinks on the way."""

    real: Path
    links: list[Path]


def target_on_disk(path: Path) -> str | None:
    return os.readlink(path) if os.path.islink(path) else None


def follow(path: Path, target_of: Callable[[Path], str | None] = target_on_disk) -> Followed:
    """`target_of` gives a symlink's target, and None for any other path."""
    real = Path.cwd()
    links: list[Path] = []
    waiting = list(reversed(path.parts))
    while waiting:
        part = waiting.pop()
        if part == os.pardir:
            real = real.parent
        elif (target := target_of(real / part)) is None:
            real /= part
        elif len(links) < _MOST_LINKS:
            links.append(real / part)
            waiting += reversed(Path(target).parts)
        else:
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), str(path))
    return Followed(real=real, links=links)
