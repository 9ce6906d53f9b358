"""The JSON records that `apply` keeps for itself."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from ..formats.text import read_if_present, shown
from ..model import ids
from ..model.findings import BadInput, Finding, Location
from ..model.setting import Key, Setting

_MAX_BYTES = 1 << 28
FilePath = Annotated[str, msgspec.Meta(pattern=r"^[^\x00\ud800-\udc7f]+$")]
_PathOrEmpty = Annotated[str, msgspec.Meta(pattern=r"^[^\x00\ud800-\udc7f]*$")]
_BackupName = Annotated[str, msgspec.Meta(pattern=r"^[0-9]+-[^/\x00\ud800-\udc7f]*$")]
_Record = TypeVar("_Record")


class Share(msgspec.Struct, frozen=True, omit_defaults=True):
    """What amac owns in one file, and for which agents.

    That is the whole `file`, a `card`'s tools line, a marked `block`, or some `settings`.
    """

    agents: tuple[str, ...]
    kind: Literal["file", "card", "block", "settings"] = "file"
    settings: tuple[Setting, ...] = ()
    # The user's own values, which come back when amac's go.
    replaced: tuple[Setting, ...] = ()
    # What was not there before, and so goes once it is empty.
    made_keys: tuple[Key, ...] = ()
    is_new_file: bool = False
    # The share's digest when it was written, and the artifacts folder that it came from.
    applied: str = ""
    source: _PathOrEmpty = ""
    # The committed file that says which settings are amac's on the branch that is checked out.
    receipt: _PathOrEmpty = ""

    def __post_init__(self) -> None:
        keys = [*self.made_keys, *(each.key for each in self.settings)]
        if not all(keys) or not all(isinstance(each.value, dict) for each in self.entries):
            raise ValueError("a setting has no key, or an entry no fields")

    @property
    def entries(self) -> list[Setting]:
        return [each for each in self.settings if each.kind == "entry"]


class State(msgspec.Struct):
    """applied.json: amac's share of each file, and the digest of each agent's last artifact.

    `changed` is when either last changed. Times are milliseconds since the epoch.
    """

    format_version: Literal[1]
    files: dict[FilePath, Share]
    artifacts: dict[str, str]
    changed: dict[str, int] = {}


class Step(msgspec.Struct):
    """One file of an apply. `old` names its copy in the backup and `new` is a digest; None is absent."""

    path: FilePath
    agent: str
    old: _BackupName | None
    new: str | None
    mode: Annotated[int, msgspec.Meta(ge=0, le=0o7777)] | None


class Backup(msgspec.Struct):
    """journal.json in a backup: what one apply changed, the folders that it made, and the state before.

    `modes` has the mode that it gave each agent, and `undone` when that was taken back.
    """

    format_version: Literal[1]
    steps: list[Step]
    folders: list[FilePath]
    state: State
    time: int
    modes: dict[str, str | None] = {}
    undone: dict[str, int] = {}


def read_record(path: Path, kind: type[_Record], prepare: Callable[[Any], Any]) -> _Record | None:
    """None if there is no such file. `prepare` brings its JSON into the layout of `kind`."""
    data = read_if_present(path, _MAX_BYTES)
    if data is None:
        return None
    try:
        return msgspec.convert(prepare(json.loads(data)), kind)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        message = "this release cannot read this record of `apply`"
        help = "upgrade amac, or move the file away; amac then forgets what it applied"
        at = Location(shown(path))
        raise BadInput(Finding(rule=ids.FORMAT, message=message, at=at, help=help)) from None


def record_bytes(record: State | Backup) -> bytes:
    return (json.dumps(msgspec.to_builtins(record), indent=1) + "\n").encode()
