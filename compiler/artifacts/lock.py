"""artifacts.lock: what the last `compile` produced for each agent.

It is TOML with one table an agent, so that git merges changes to different agents. It is read
table by table, so that a conflict over one agent does not make the others' entries unknown.
"""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..formats.text import BOM, shown
from ..model.findings import BadInput
from .manifest import FORMAT_VERSION, conflicted, digest, newer_format, read_artifact_file

_HEADER = (
    "# What `amac compile` last produced. Check it in; after a conflict, run `amac compile`.\n"
)
_TABLE = re.compile(
    r'^\[agents\.(\S+)\]\nrole = "(.*)"\nruntime = "(.*)"\nsha256 = "(.*)"$', re.MULTILINE
)
_TEAM = re.compile(r"^team = .*$", re.MULTILINE)
_VERSION = re.compile(r"format_version = (\d{1,9})\n")


class Entry(NamedTuple):
    role: str
    runtime: str
    sha256: str


class Lock(NamedTuple):
    """`data` is None if the file is missing. `team` is the way to the team file, if recorded."""

    data: bytes | None
    entries: Mapping[str, Entry]
    used_policy: bool
    team: str | None = None

    def says(self, entries: Mapping[str, Entry], used_policy: bool) -> bool:
        """Whether it records just that. The team file's place makes no lock stale."""
        return not self.fault and self.entries == entries and self.used_policy == used_policy

    @property
    def fault(self) -> str | None:
        if self.data is None:
            return "is missing"
        if conflicted(self.data):
            return "has a merge conflict"
        return None


def lock_path(out: Path) -> Path:
    return out.with_name(out.name + ".lock")


def content_digest(file_digests: Mapping[str, str]) -> str:
    return digest("".join(f"{sha} {name}\n" for name, sha in sorted(file_digests.items())).encode())


def lock_bytes(entries: Mapping[str, Entry], used_policy: bool, team: str | None) -> bytes:
    import tomli_w

    lock: dict[str, object] = {"format_version": FORMAT_VERSION, "policy": used_policy}
    if team:
        lock["team"] = team
    lock["agents"] = {name: entry._asdict() for name, entry in sorted(entries.items())}
    return (_HEADER + tomli_w.dumps(lock)).encode()


def read_lock(out: Path) -> Lock:
    path = lock_path(out)
    return parse_lock(read_artifact_file(str(path)), path)


def parse_lock(data: bytes | None, path: Path) -> Lock:
    if data is not None:
        data = data.removeprefix(BOM)
    text = (data or b"").decode(errors="replace")
    if (version := _VERSION.search(text)) and int(version[1]) > FORMAT_VERSION:
        raise BadInput(newer_format(int(version[1]), shown(path)))
    tables = _TABLE.findall(text)
    seen = Counter(table[0] for table in tables)
    entries = {table[0]: Entry._make(table[1:]) for table in tables if seen[table[0]] == 1}
    return Lock(data=data, entries=entries, used_policy="\npolicy = true" in text, team=_team(text))


def _team(text: str) -> str | None:
    line = _TEAM.search(text)
    if line is None:
        return None
    import tomllib

    try:
        return str(tomllib.loads(line[0])["team"])
    except tomllib.TOMLDecodeError:
        return None
