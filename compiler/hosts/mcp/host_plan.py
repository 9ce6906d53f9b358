"""Reads hosts.json, the settings that an artifact plans for each host."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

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


@lru_cache(maxsize=256)
def planned_settings(data: bytes | None, host: str) -> Sequence[Setting]:
    """One host's settings in the bytes of hosts.json, which an artifact may lack."""
    if data is None:
        return ()
    try:
        stored = msgspec.json.decode(data.removeprefix(BOM), type=_File).hosts.get(host, ())
    except (ValueError, RecursionError) as error:
        finding = Finding(rule=ids.SCHEMA, message=str(error).lower(), at=Location(HOSTS, 1))
        raise BadInput(finding) from None
    return host_named(host).HABITS.upgrade([each.as_setting() for each in stored])
