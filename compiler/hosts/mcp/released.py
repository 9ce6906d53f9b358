"""An agent's files as the releases with no guard wrote them."""

import msgspec

from ...enforce.guard_file import GUARD
from ...model.roles import Agent
from ...model.surface import Files
from .coding_hosts import hosts_of
from .facts import GATEWAY, HOSTS
from .host_emit import hosts_file
from .host_wanted import wanted_by

# What gateway.json says of a tool only so that `files` and `web` can bind it.
_FOR_THE_GUARD = ("paths", "urls", "roots", "effect")


def as_released(files: Files, agent: Agent) -> Files:
    """Today's files, unchanged, for a role that those releases could not have enforced."""
    wanted = wanted_by(agent.role)
    is_refused = any(host.write(wanted).refused for _, host in hosts_of(agent))
    if agent.role.boundaries or agent.helpers or is_refused:
        return files
    return {
        **{name: data for name, data in files.items() if name not in (GUARD, HOSTS)},
        **hosts_file({name: wanted for name, _ in hosts_of(agent)}),
        GATEWAY: _without_marks(files[GATEWAY]),
    }


def _without_marks(data: bytes) -> bytes:
    gateway = msgspec.json.decode(data)
    for tool in gateway["tools"].values():
        for key in _FOR_THE_GUARD:
            tool.pop(key, None)
    return msgspec.json.format(msgspec.json.encode(gateway), indent=2) + b"\n"
