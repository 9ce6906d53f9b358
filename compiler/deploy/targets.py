"""What goes where in a body. A runtime lists these, and the planner works out what changes."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..model import setting
from ..model.policy import Skill

# In a server's entry, these say what is started and whether. They are amac's even where it leaves
# them out. A field that is not among them and that amac does not write, such as a timeout, stays.
STARTING_FIELDS = (
    *("type", "command", "args", "cwd", "env", "env_vars"),
    *("url", "httpUrl", "serverUrl", "headers", "enabled", "disabled"),
)


class WholeFile(NamedTuple):
    """A file that is all amac's. With no content, it is removed.

    One that `is_committed` may have been checked out with CRLF, which is no change.
    """

    path: Path
    content: bytes | None
    mode: int | None = None
    is_committed: bool = False


class SettingsFile(NamedTuple):
    """Some settings in a user's TOML or JSON file, whose reader may allow `comments`.

    A body may have several of these for one file.
    """

    path: Path
    settings: Sequence[setting.Setting]
    comments: bool = False


def server_entry(file: str, key: setting.Key, fields: Mapping[str, Any]) -> setting.Setting:
    """The entry of a server that starts as these fields say, and in no other way."""
    absent = {name: None for name in STARTING_FIELDS if name not in fields}
    return setting.Setting(file, key, {**fields, **absent}, "entry")


class Setting(NamedTuple):
    """The value that some nested keys must have, or an item that the list there must have."""

    key: tuple[str, ...]
    value: Any
    is_item: bool = False


class Entries(NamedTuple):
    """amac's part of a user's TOML or JSON file, which may allow `comments`.

    That is named entries under one key, and single `settings`. `without` has the nested keys of
    the user's own members that are to go.
    """

    path: Path
    key: str = ""
    entries: Mapping[str, Any] = {}
    comments: bool = False
    settings: Sequence[Setting] = ()
    without: Sequence[tuple[str, ...]] = ()

    def as_settings_file(self) -> SettingsFile:
        file = self.path.name
        found = [setting.Setting(file, key, None) for key in self.without]
        for key, value, is_item in self.settings:
            found.append(setting.Setting(file, key, value, "item" if is_item else "value"))
        for name, entry in self.entries.items():
            if isinstance(entry, dict):
                found.append(server_entry(file, (self.key, name), entry))
            else:
                found.append(setting.Setting(file, (self.key, name), entry))
        return SettingsFile(self.path, found, self.comments)


class Receipt(NamedTuple):
    """The file that tells a clone which of the body's settings are amac's."""

    path: Path


class MarkedBlock(NamedTuple):
    """Some lines of a user's Markdown file, between two marks."""

    path: Path
    text: str


class ToolsLine(NamedTuple):
    """The `tools:` line in the header of a user's Markdown file.

    `edit` takes the file as it is, or None if it is missing, and raises BadInput if it cannot be used.
    """

    path: Path
    edit: Callable[[bytes | None], bytes]


class SkillsFolder(NamedTuple):
    """The folder that gets each skill that the artifact pins.

    `how_to_call` gives the lines that tell this agent how to call a skill's tools, if it needs any.
    """

    path: Path
    pins: Mapping[str, str]
    how_to_call: Callable[[Skill], str] | None = None


class PrivateStore(NamedTuple):
    """A server's store below a folder. It is made if it is missing, and never changed or removed."""

    folder: Path
    store: str
    server: Mapping[str, Any]


Target = (
    WholeFile
    | Entries
    | SettingsFile
    | Receipt
    | MarkedBlock
    | ToolsLine
    | SkillsFolder
    | PrivateStore
)
