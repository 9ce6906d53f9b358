"""What a policy may ask of the gateway, which sees only servers' tools."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...catalog.toolbox import mangled
from ...model import ids
from ...model.catalog import NEEDS_PERSON, Toolbox
from ...model.findings import Finding
from ...model.host_tools import HOST_TOOLS
from ...model.roles import Role, Statement
from ...model.words import listing, quote
from ..restrict import refuse, without_server
from .facts import CALL_TOOL, ENTRY_NAME, FIND_TOOLS
from .restrict_limits import limit_faults

# Model APIs refuse a whole request over one longer name, and hosts put their own prefix before it.
_LONGEST_DIRECT_NAME = 64 - len(f"mcp__{ENTRY_NAME}__")


def restrict(role: Role, toolbox: Toolbox) -> tuple[Role, list[Finding]]:
    """Drops the grants of tools that no server has. Denials stay, since a server's tool may reach one."""
    named = (toolbox.tools.get(name) for name in {*role.grants, *role.denies, *role.asks})
    foreign = {tool.name for tool in named if tool and (tool.client_side or not tool.on_server)}

    def served(statements: Mapping[str, Statement]) -> dict[str, Statement]:
        return {tool: statement for tool, statement in statements.items() if tool not in foreign}

    findings = [
        *_only_foreign(role.grants, "grant", foreign),
        *_only_foreign(role.denies, "deny", foreign),
        *_only_foreign(role.asks, "ask about", foreign),
    ]
    for group in role.groups.values():
        message = "runs behind the gateway, which has no groups"
        help = "give it a role without `groups`"
        findings.append(
            Finding(rule=ids.UNENFORCEABLE, message=message, at=group.statement.at, help=help)
        )
    role = replace(role, grants=served(role.grants), direct=served(role.direct), groups={})
    for name, tools in role.by_server(toolbox).items():
        if toolbox.catalogs[name].server is None:
            findings += without_server(name, tools, role)
    role = _with_marked_tools_direct(role, toolbox)
    findings += _long_names(role)
    findings += limit_faults(role, toolbox)
    return role, findings


def _with_marked_tools_direct(role: Role, toolbox: Toolbox) -> Role:
    """Makes each tool that needs a person direct, since a host asks only about a tool in its list."""
    direct = dict(role.direct)
    for name, grant in role.grants.items():
        if NEEDS_PERSON in toolbox.tools[name].marks:
            direct.setdefault(name, grant)
    return replace(role, direct=direct)


def _long_names(role: Role) -> Iterator[Finding]:
    for name, statement in sorted(role.direct.items()):
        if len(name) > _LONGEST_DIRECT_NAME:
            yield Finding(
                rule=ids.TOOL_NAME,
                message=f"has {quote(name)} direct, and some models refuse every request "
                f"with a name of more than {_LONGEST_DIRECT_NAME} characters",
                at=statement.at,
                help="move it to `allow`, or shorten its catalog's `prefix`",
                severity="warning",
                tool=name,
            )


def _only_foreign(
    statements: Mapping[str, Statement], verb: str, foreign: set[str]
) -> list[Finding]:
    """Refuses each statement of the user's that names only tools which no server or host has."""
    named = []
    for tool in foreign.intersection(statements):
        statement = statements[tool]
        if not (statement.built_in or statement.portable) and statement.tools <= foreign:
            named.append(tool)
    message = f"has a role that cannot {verb} {{}}: that is no server's tool"
    help = f"remove it; the host's own tools go by their kind: {listing(HOST_TOOLS)}"
    return refuse(named, statements, message, help)


def reserved_names(toolbox: Toolbox) -> Iterator[Finding]:
    for name, tool in toolbox.tools.items():
        if mangled(name) in (FIND_TOOLS, CALL_TOOL):
            message = f"the name {quote(name)} is reserved by a runtime"
            yield Finding(
                rule=ids.CATALOG,
                message=message,
                at=tool.at,
                help="give the catalog another `prefix`",
                tool=name,
            )
