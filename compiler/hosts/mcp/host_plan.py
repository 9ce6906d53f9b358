"""hosts.json, as the proof and `apply` both read it."""

import json
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import msgspec

from ...formats.text import BOM
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.surface import Files
from .facts import HOSTS, TOOL, Host, Switch


class HostSetting(NamedTuple):
    """`value` is JSON text with its keys in order, so that equal settings compare equal."""

    file: str
    key: tuple[str, ...]
    value: str
    is_item: bool


class _Setting(msgspec.Struct, forbid_unknown_fields=True):
    file: str
    key: tuple[str, ...]
    value: Any = None
    item: Any = None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format_version: Literal[1]
    hosts: dict[str, list[_Setting]]


def as_text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=str)


def planned_settings(files: Files, host: str) -> tuple[HostSetting, ...]:
    if HOSTS not in files:
        return ()
    return _by_host(files[HOSTS]).get(host, ())


@lru_cache(maxsize=256)
def _by_host(data: bytes) -> dict[str, tuple[HostSetting, ...]]:
    try:
        found = msgspec.json.decode(data.removeprefix(BOM), type=_File)
    except (ValueError, RecursionError) as error:
        finding = Finding(rule=ids.SCHEMA, message=str(error).lower(), at=Location(HOSTS, 1))
        raise BadInput(finding) from None
    return {name: tuple(map(_read, settings)) for name, settings in found.hosts.items()}


def _read(setting: _Setting) -> HostSetting:
    is_item = setting.item is not None
    value = as_text(setting.item if is_item else setting.value)
    return HostSetting(file=setting.file, key=setting.key, value=value, is_item=is_item)


def needed_for(kind: str, switches: tuple[Switch, ...], host: Host) -> set[HostSetting]:
    """What must all be set for every tool of a kind. Empty if the host has no such settings."""
    needed = set()
    for switch in switches:
        if kind not in switch.kinds:
            continue
        is_item = switch.item is not None
        pattern = as_text(switch.item if is_item else switch.value)
        key = tuple(switch.key.split(" "))
        for tool in host.tools[kind]:
            value = pattern.replace(TOOL, tool)
            needed.add(HostSetting(file=switch.file, key=key, value=value, is_item=is_item))
    return needed


def known_settings(host: Host) -> set[HostSetting]:
    known = set()
    for kind in host.tools:
        known |= needed_for(kind, host.deny, host) | needed_for(kind, host.ask, host)
    return known
