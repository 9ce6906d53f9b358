"""The JSON records that `apply` keeps for itself."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from ..formats.text import read_if_present, shown
from ..model import ids
from ..model.findings import BadInput, Finding, Location

_MAX_BYTES = 1 << 28
_Path = Annotated[str, msgspec.Meta(pattern=r"^[^\x00\ud800-\udc7f]+$")]
_BackupName = Annotated[str, msgspec.Meta(pattern=r"^[0-9]+-[^/\x00\ud800-\udc7f]*$")]


# Nested keys, from the outermost.
Key = tuple[str, ...]
_Key = Annotated[Key, msgspec.Meta(min_length=1)]


class Placed(msgspec.Struct, frozen=True, omit_defaults=True):
    """A setting that amac put in: an item of a list, or a value, which `replaced` the user's."""

    key: _Key
    value: Any
    is_item: bool = False
    replaced: Any = None


class Share(msgspec.Struct, frozen=True):
    """The part of a file that is amac's.

    That is the whole `file`, a `card`'s tools line, a marked `block`, or the `fields` of some
    `entries` under a key. `made` says what was not there before, and so goes once it is empty.
    `applied` is the part's digest when it was last written, from the artifacts folder `source`.
    Beside its entries a file may have `settings`, with the `made_keys` that were added to hold them.
    """

    agent: str
    kind: Literal["file", "card", "entries", "block"] = "file"
    key: str = ""
    names: tuple[str, ...] = ()
    applied: str = ""
    fields: tuple[str, ...] = ()
    comments: bool = False
    made: Literal["", "section", "file"] = ""
    source: Annotated[str, msgspec.Meta(pattern=r"^[^\x00\ud800-\udc7f]*$")] = ""
    settings: tuple[Placed, ...] = ()
    made_keys: tuple[_Key, ...] = ()


class State(msgspec.Struct):
    """applied.json: amac's share of each file, and the digest of each agent's last artifact.

    `changed` is when either last changed. Times are milliseconds since the epoch.
    """

    format_version: Literal[1]
    files: dict[_Path, Share]
    artifacts: dict[str, str]
    changed: dict[str, int] = {}


class Step(msgspec.Struct):
    """One file of an apply. `old` names its copy in the backup and `new` is a digest; None is absent."""

    path: _Path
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
    folders: list[_Path]
    state: State
    time: int = 0
    modes: dict[str, str | None] = {}
    undone: dict[str, int] = {}


class PlacedSettings(msgspec.Struct):
    settings: tuple[Placed, ...]
    made_keys: tuple[_Key, ...]
    is_new_file: bool


class Receipts(msgspec.Struct):
    """A portable agent's receipt, by each file's path in the body."""

    format_version: Literal[1]
    files: dict[str, PlacedSettings]


Record = TypeVar("Record", State, Backup, Receipts)


def read_record(path: Path, kind: type[Record]) -> Record | None:
    data = read_if_present(path, _MAX_BYTES)
    try:
        return None if data is None else msgspec.convert(json.loads(data), kind)
    except (ValueError, RecursionError):
        message = "this release cannot read this record of `apply`"
        help = "upgrade amac, or move the file away; amac then forgets what it applied"
        raise BadInput(
            Finding(rule=ids.FORMAT, message=message, at=Location(shown(path)), help=help)
        ) from None


def record_bytes(record: State | Backup) -> bytes:
    return (json.dumps(msgspec.to_builtins(record), indent=1) + "\n").encode()
