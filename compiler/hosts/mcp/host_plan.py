"""Reads hosts.json, the settings that an artifact plans for each host."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import msgspec

from ...formats.text import BOM
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.setting import Setting
from .coding_hosts import host_named
from .facts import HOSTS


class _Stored(msgspec.Struct, forbid_unknown_fields=True):
    file: str
    key: tuple[str, ...]
    value: Any = None
    item: Any = None

    def as_setting(self) -> Setting:
        if self.item is None:
            return Setting(self.file, self.key, self.value)
        return Setting(self.file, self.key, self.item, "item")


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format_version: Literal[1]
    hosts: dict[str, list[_Stored]]
    guarded: list[str] = []


class Plan(NamedTuple):
    """`is_guarded` says that `apply` adds the hook that starts the guard."""

    settings: Sequence[Setting] = ()
    is_guarded: bool = False


@lru_cache(maxsize=256)
def plan_for(data: bytes | None, host: str) -> Plan:
    """One host's part of the bytes of hosts.json, which an artifact may lack."""
    if data is None:
        return Plan()
    try:
        file = msgspec.json.decode(data.removeprefix(BOM), type=_File)
    except (ValueError, RecursionError) as error:
        finding = Finding(rule=ids.SCHEMA, message=str(error).lower(), at=Location(HOSTS, 1))
        raise BadInput(finding) from None
    stored = [each.as_setting() for each in file.hosts.get(host, ())]
    return Plan(host_named(host).HABITS.upgrade(stored), is_guarded=host in file.guarded)
