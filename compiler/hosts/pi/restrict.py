"""What a policy may ask of Pi and the adapter."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from ...model import ids
from ...model.catalog import Toolbox
from ...model.findings import Finding, editable
from ...model.host_tools import READ, SHELL, WEB, WRITE
from ...model.policy import Policy
from ...model.roles import Agent, Role
from ...model.server import (
    AGENT_KEY,
    GATEWAY_SETTINGS,
    SECTIONS,
    STORE,
    VARIABLE,
    Server,
    hands_on,
    server_texts,
)
from ...model.words import listing, quote
from ...policy.keys.groups import GROUPS
from ..restrict import refuse, without_server
from .adapter_files import TOOL_NAME, line_fault
from .facts import ADAPTER, LAUNCHER, PI, TRADITIONAL
from .names import cerebro_tools, is_native, native_name


def restrict(agent: Agent, toolbox: Toolbox) -> tuple[Agent, list[Finding]]:
    role, findings = _restricted_role(agent.role, agent.member, toolbox)
    if role is not agent.role:
        agent = replace(agent, role=role)
    return with_mode(agent), [*findings, *own_tool_limits(agent, toolbox)]


def own_tool_limits(agent: Agent, toolbox: Toolbox) -> Iterator[Finding]:
    """Findings for `limits` on Pi's shell, file and web tools, each of which can do another's work."""
    own = frozenset().union(*(toolbox.sets.get(kind, ()) for kind in (SHELL, READ, WRITE, WEB)))
    for role in filter(None, (agent.role, agent.helper)):
        for statement in role.limits:
            if tools := own & statement.tools:
                message = f"cannot have `limits` on Pi's own {listing(tools, 3)}"
                help = "use `files`, `web` or `commands`, which bind every way in"
                yield Finding(rule=ids.UNENFORCEABLE, message=message, at=statement.at, help=help)


def with_mode(agent: Agent) -> Agent:
    """No cap holds in traditional mode, since every tool is direct there."""
    if agent.mode == TRADITIONAL:
        return replace(agent, uncapped_mode=TRADITIONAL)
    return agent


# Agents with one role get one result, and so are still proved together.
@lru_cache(maxsize=1024)
def _restricted_role(role: Role, member: bool, toolbox: Toolbox) -> tuple[Role, list[Finding]]:
    findings = adapter_refusals(role, toolbox)
    for name, tools in role.by_server(toolbox).items():
        server = toolbox.catalogs[name].server
        if name == ADAPTER.catalog:
            if not member:
                message = (
                    "is not in the team file, so on Pi it has no identity with which to call {}"
                )
                help = (
                    "add it to the team, use runtime `mcp`, or give it a role with no `cb_*` tool"
                )
                findings += refuse(tools, role.grants, message, help)
        elif server is None:
            findings += without_server(name, tools, role)
        elif settings := server.keys() & GATEWAY_SETTINGS:
            message = f"is granted {{}}, but on Pi catalog `{name}` cannot have {listing(settings)}"
            help = "use runtime `mcp`, or remove that from the catalog's `server`"
            findings += refuse(tools, role.grants, message, help)
        elif not _pi_can_fill_in(server):
            message = f"is granted {{}}, but Pi cannot fill in the variables of catalog `{name}`"
            help = "Pi reads `${NAME}` in `env` and `headers` only, and has no defaults"
            findings += refuse(tools, role.grants, message, help)
    findings += _direct_with_capitals(role, toolbox)
    return _with_activator(role), findings


def adapter_refusals(role: Role, toolbox: Toolbox) -> list[Finding]:
    """Findings for what the adapter cannot enforce, however Pi is started."""
    if role.profile not in ADAPTER.core:
        message = f"has profile {quote(role.profile)}, which the adapter does not know"
        help = "profiles of your own are for runtime `mcp`"
        return [Finding(rule=ids.UNENFORCEABLE, message=message, at=editable(role.at), help=help)]
    chosen = cerebro_tools(toolbox).intersection(role.direct).difference(ADAPTER.core[role.profile])
    message = "cannot have {} direct: the adapter fixes which `cb_*` tools are"
    return refuse(chosen, role.direct, message, "move it to `allow`")


def _with_activator(role: Role) -> Role:
    """Grants the activator to a role that has groups, since nothing else switches one on."""
    if not role.groups or ADAPTER.activator in role.grants or ADAPTER.activator in role.denies:
        return role
    first_group = role.groups[min(role.groups)]
    return replace(role, grants={**role.grants, ADAPTER.activator: first_group.statement})


def _pi_can_fill_in(server: Server) -> bool:
    for section in SECTIONS:
        for name, text in server.get(section, {}).items():
            has_default = any(variable[2] is not None for variable in VARIABLE.finditer(text))
            if has_default and not hands_on(name, text):
                return False
    elsewhere = {key: value for key, value in server.items() if key not in SECTIONS}
    texts = server_texts(elsewhere)
    return not any(AGENT_KEY in text or VARIABLE.search(text.replace(STORE, "")) for text in texts)


def _direct_with_capitals(role: Role, toolbox: Toolbox) -> list[Finding]:
    with_capitals = []
    for name in role.direct:
        tool = toolbox.tools[name]
        if is_native(tool) and not native_name(tool.catalog, tool.local).islower():
            with_capitals.append(name)
    message = "cannot have {} direct: the adapter lists only lower-case names"
    return refuse(with_capitals, role.direct, message, "move it to `allow`")


def reserved_names(toolbox: Toolbox) -> Iterator[Finding]:
    """Findings for names that Pi would take for another tool's, or that the adapter cannot list."""
    for name, tool in toolbox.tools.items():
        poses_as_cerebro = name.startswith(ADAPTER.prefix) and tool.catalog != ADAPTER.catalog
        if poses_as_cerebro or name.startswith(PI.mcp_prefix):
            message = f"the name {quote(name)} is reserved by a runtime"
            yield Finding(
                rule=ids.CATALOG,
                message=message,
                at=tool.at,
                help="give the catalog another `prefix`",
                tool=name,
            )
        elif not tool.on_server and not TOOL_NAME.fullmatch(name):
            message = f"the adapter cannot list a host tool named {quote(name)}"
            help = "it takes lower-case letters, digits and `_`"
            yield Finding(rule=ids.CATALOG, message=message, at=tool.at, help=help, tool=name)


def group_faults(policy: Policy) -> Iterator[Finding]:
    for role in policy.roles.values():
        for group in GROUPS.written_in(role):
            name = group.name.text
            if name in (ADAPTER.server_group, LAUNCHER.group):
                yield Finding(
                    rule=ids.POLICY,
                    message=f"group name `{name}` is reserved",
                    at=group.name.at,
                    help="rename it",
                )
            if fault := line_fault(group.line.text):
                help = "write one line of up to 120 characters"
                yield Finding(
                    rule=ids.POLICY,
                    message=f"the line of group `{name}` {fault}",
                    at=group.line.at,
                    help=help,
                )
