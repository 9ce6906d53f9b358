"""What goes where in a body. A runtime lists these, and the planner works out what changes."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..model.policy import Skill
from ..model.setting import Key, Setting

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
    settings: Sequence[Setting]
    comments: bool = False


def server_entry(file: str, key: Key, fields: Mapping[str, Any]) -> Setting:
    """The entry of a server that starts as these fields say, and in no other way."""
    absent = {name: None for name in STARTING_FIELDS if name not in fields}
    return Setting(file, key, {**fields, **absent}, "entry")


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


Target = WholeFile | SettingsFile | Receipt | MarkedBlock | ToolsLine | SkillsFolder | PrivateStore
