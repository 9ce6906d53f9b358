"""What an agent's roles ask of each host: the permissions that its `write` is given."""

from dataclasses import replace
from functools import lru_cache

from ...model.boundaries import Boundary, Hook, Sandbox
from ...model.catalog import Toolbox
from ...model.host_tools import AGENTS, HOST_TOOLS, SHELL
from ...model.permissions import Permission, Permissions
from ...model.roles import Agent, Role
from ...policy.keys.commands import caches
from ..own_files import own_files
from .coding_hosts import guard_command, host_named, hosts_of
from .facts import ENTRY_NAME


def wanted_by(role: Role) -> Permissions:
    """To hold back the host's own tools, and to show the gateway's questions. It needs no guard."""
    rules = _on_kinds(role)
    for tool in sorted(role.asks.keys() & role.grants.keys()):
        rules.append(Permission("ask", tool, server=ENTRY_NAME, enforced_by="gateway"))
    return Permissions(rules=tuple(rules))


def wanted_on(host: str, agent: Agent, toolbox: Toolbox) -> Permissions:
    """All of it. The hook's command is a stand-in for the one that `apply` writes."""
    role = agent.role
    if not needs_hook(host, agent):
        return wanted_by(role)
    own = Boundary("own", tuple(pattern["text"] for pattern in own_files(agent.site)))
    runs_programs = role.boundaries and SHELL not in role.denies
    return replace(
        wanted_by(role),
        boundaries=(*role.boundaries, own),
        helpers={name: _of_helper(each, role, toolbox) for name, each in agent.helpers.items()},
        hook=Hook(guard_command(host)),
        sandbox=Sandbox(also_writable=caches(role.boundaries, toolbox)) if runs_programs else None,
    )


def needs_hook(name: str, agent: Agent) -> bool:
    """Any agent that can write has one, so that it does not change its own rules unasked."""
    host, role = host_named(name), agent.role
    if not host.HABITS.runs_guard:
        return False
    if role.boundaries or agent.helpers or role.can_write:
        return True
    return bool(host.write(Permissions(rules=tuple(_on_kinds(role)))).refused)


def needs_guard_file(agent: Agent, toolbox: Toolbox) -> bool:
    """The gateway reads it too, for the tools of a file server."""
    if agent.role.boundaries or any(needs_hook(name, agent) for name, _ in hosts_of(agent)):
        return True
    return _writes_through_a_server(agent.role, toolbox)


@lru_cache(maxsize=256)
def _writes_through_a_server(role: Role, toolbox: Toolbox) -> bool:
    tools = [toolbox.tools[name] for name in role.grants]
    writing = {tool.catalog for tool in tools if tool.paths and tool.effects != {"read"}}
    return any(toolbox.catalogs[name].is_file_server for name in writing)


def _on_kinds(role: Role) -> list[Permission]:
    rules = [Permission("deny", kind) for kind in HOST_TOOLS if kind in role.denies]
    return rules + [Permission("ask", kind) for kind in HOST_TOOLS if kind in role.asks]


def _of_helper(role: Role, parent: Role, toolbox: Toolbox) -> Permissions:
    """A helper starts no subagent, since that one would have the parent's role."""
    rules = [rule for rule in _on_kinds(role) if rule.tool != AGENTS]
    rules.append(Permission("deny", AGENTS))
    for server, names in parent.by_server(toolbox).items():
        for name in names:
            if name not in role.grants:
                rules.append(Permission("deny", toolbox.tools[name].local, server))
            elif name in role.asks and name not in parent.asks:
                rules.append(Permission("ask", toolbox.tools[name].local, server))
    return Permissions(rules=tuple(rules), boundaries=role.boundaries)
