"""A file as it is and as it should be, and the part of it that is amac's."""

import json
from pathlib import Path
from typing import NamedTuple

from ..artifacts.manifest import as_lf, digest
from ..formats.block import block_in
from ..formats.header import tools_lines
from .entries import amacs_entries
from .records import Share


class FileChange(NamedTuple):
    """None is an absent file. `share` is None once no part of the file is amac's.

    `own_skill` names a skill that the user put there, if this would replace a file of it.
    A file that `comes_by_git` changes with each pull, which is no edit by hand.
    """

    path: Path
    old: bytes | None
    new: bytes | None
    share: Share | None
    mode: int | None = None
    own_skill: str | None = None
    comes_by_git: bool = False

    @property
    def changes(self) -> bool:
        return self.old != self.new


def share_digest(share: Share, data: bytes, file: str) -> str:
    """The digest of amac's part of a file, by which a later edit to that part is noticed."""
    if share.kind == "card":
        return digest(tools_lines(data))
    if share.kind == "block":
        return digest(block_in(data))
    if share.kind == "entries":
        entries = amacs_entries(data, file, share)
        return digest(json.dumps(entries, sort_keys=True, default=str).encode())
    return digest(as_lf(data))
