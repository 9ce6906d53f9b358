"""A file as it is and as it should be, and the part of it that is amac's."""

from pathlib import Path
from typing import NamedTuple

from ..artifacts.manifest import as_lf, digest
from ..formats.block import block_in
from ..formats.header import tools_lines
from ..formats.text import shown
from ..model.setting import canonical
from .records import Share
from .settings import entries_now


class FileChange(NamedTuple):
    """None is an absent file. `share` is None once no part of the file is this agent's.

    `own_skill` names a skill that the user put there, if this would replace a file of it.
    A file that `comes_by_git` changes with each pull, which is no edit by hand.
    """

    path: Path
    old: bytes | None
    new: bytes | None
    share: Share | None = None
    mode: int | None = None
    own_skill: str | None = None
    comes_by_git: bool = False
    notes: tuple[str, ...] = ()

    @property
    def changes(self) -> bool:
        return self.old != self.new

    def overwrites_an_edit(self, applied: Share | None) -> bool:
        """Whether amac's share is neither as it was applied, nor as this change wants it."""
        if applied is None or self.old is None or not self.changes or self.comes_by_git:
            return False
        file = shown(self.path)
        wanted = share_digest(applied, self.new or b"", file)
        return share_digest(applied, self.old, file) not in (applied.applied, wanted)


def share_digest(share: Share, data: bytes, file: str) -> str:
    """The digest of amac's part of a file, by which a later edit to that part is noticed."""
    if share.kind == "card":
        return digest(tools_lines(data))
    if share.kind == "block":
        return digest(block_in(data))
    if share.kind == "settings":
        return digest(canonical(entries_now(data, file, share)).encode())
    return digest(as_lf(data))
