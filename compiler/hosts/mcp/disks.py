"""The two disks that a host's `read` is given: the real one, and what `apply` would write."""

import glob
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...formats.config import parse_config
from ...formats.rules_file import rules_text
from ...formats.text import BOM, read_bytes, shown
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.setting import Setting
from ..interface import Disk

# Claude Code keeps its history of every project in one of its configs.
_LARGEST_CONFIG = 64 << 20


class RealDisk:
    is_real = True

    def find(self, folder: Path, pattern: str) -> list[Path]:
        names = sorted(glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True))
        return [folder / name for name in names if (folder / name).is_file()]

    def read(self, file: Path) -> bytes:
        try:
            return read_bytes(file, _LARGEST_CONFIG)
        except OSError as error:
            message = f"the file cannot be read: {str(error.strerror).lower()}"
            finding = Finding(rule=ids.SYNTAX, message=message, at=Location(shown(file)))
            raise BadInput(finding) from None


class PlannedDisk:
    """A disk on which a folder has some settings, laid over the files of `below` if there is one."""

    def __init__(
        self, folder: Path, settings: Iterable[Setting], below: Disk | None = None
    ) -> None:
        self._below = below
        self.is_real = below is not None
        self._settings: dict[Path, list[Setting]] = {}
        for setting in settings:
            # The header of a subagent's file only repeats what the guard holds.
            if not setting.file.endswith(".md"):
                self._settings.setdefault(folder / setting.file, []).append(setting)

    def find(self, folder: Path, pattern: str) -> list[Path]:
        depth = len((folder / pattern).parts)
        inside = [file for file in self._settings if file.is_relative_to(folder)]
        planned = [file for file in inside if len(file.parts) == depth and file.match(pattern)]
        return sorted({*planned, *(self._below.find(folder, pattern) if self._below else ())})

    def read(self, file: Path) -> bytes:
        old = b""
        if self._below and self._below.find(file.parent, glob.escape(file.name)):
            old = self._below.read(file)
        if file not in self._settings:
            return old
        document = parse_config(old, shown(file), comments=True)
        text = config_text(
            file, self._settings[file], document if isinstance(document, dict) else {}
        )
        return (BOM if old.startswith(BOM) else b"") + text.encode()


def config_text(file: Path, settings: Iterable[Setting], document: dict[str, Any]) -> str:
    """Puts settings into a document, and gives it in the file's format with no regard for its layout."""
    for setting in settings:
        *outer_keys, key = setting.key
        section = document
        for outer_key in outer_keys:
            if not isinstance(section.get(outer_key), dict):
                section[outer_key] = {}
            section = section[outer_key]
        if setting.kind != "item":
            section[key] = setting.value
        elif isinstance(section.get(key), list):
            section[key].append(setting.value)
        else:
            section[key] = [setting.value]
    if file.suffix == ".rules":
        return rules_text(document)
    if file.suffix != ".toml":
        return json.dumps(document)
    import tomlkit

    return tomlkit.dumps(document)
