"""Writes hosts.json, the settings for each host, and guard.json for an agent that needs it."""

from collections.abc import Mapping
from typing import Any

from ...model.catalog import Toolbox
from ...model.permissions import Permissions
from ...model.roles import Agent
from ...model.setting import Setting
from ...model.surface import Files
from ..emit import json_bytes
from ..guard_emit import emit_guard
from .coding_hosts import host_named, hosts_of
from .facts import HOSTS
from .host_wanted import needs_guard_file, wanted_on


def emit_hosts(agent: Agent, toolbox: Toolbox) -> Files:
    files = hosts_file({name: wanted_on(name, agent, toolbox) for name, _ in hosts_of(agent)})
    if needs_guard_file(agent, toolbox):
        return {**files, **emit_guard(agent, toolbox)}
    return files


def hosts_file(wanted: Mapping[str, Permissions]) -> Files:
    """Nothing, if the hosts stay as they are. The hook is left to `apply`, which knows the body."""
    written = {}
    for name, permissions in sorted(wanted.items()):
        host = host_named(name)
        of_hook = host.write(Permissions(hook=permissions.hook)).settings
        if settings := [each for each in host.write(permissions).settings if each not in of_hook]:
            written[name] = list(map(_stored, settings))
    content: dict[str, Any] = {"format_version": 1, "hosts": written}
    if guarded := sorted(name for name, permissions in wanted.items() if permissions.hook):
        content["guarded"] = guarded
    return {HOSTS: json_bytes(content)} if written or guarded else {}


def _stored(setting: Setting) -> dict[str, Any]:
    return {"file": setting.file, "key": setting.key, setting.kind: setting.value}
