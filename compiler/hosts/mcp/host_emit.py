"""Writes hosts.json: the settings that make each host deny its own tools, or ask about them."""

from typing import Any

from ...model.roles import Agent
from ...model.setting import Setting
from ...model.surface import Files
from ..emit import json_bytes
from .coding_hosts import hosts_of, wanted_by
from .facts import HOSTS


def emit_hosts(agent: Agent) -> Files:
    """Nothing, if the role leaves the hosts' own tools as they are."""
    written = {}
    for name, host in sorted(dict(hosts_of(agent)).items()):
        if settings := host.write(wanted_by(agent.role)).settings:
            written[name] = list(map(_stored, settings))
    if not written:
        return {}
    return {HOSTS: json_bytes({"format_version": 1, "hosts": written})}


def _stored(setting: Setting) -> dict[str, Any]:
    return {"file": setting.file, "key": setting.key, setting.kind: setting.value}
