"""What a role may ask of the gateway, which sees only servers' tools."""

from collections.abc import Mapping
from dataclasses import replace

from ...load.built_in import fixed
from ...model.catalog import Toolbox
from ...model.roles import Role, Statement
from ..pi.names import spelling
from ..unenforceable import Refusal, by_server, refuse, without_server


def fit(role: Role, member: bool, toolbox: Toolbox, refusals: list[Refusal]) -> Role:
    foreign = spelling(toolbox).host | {fixed("adapter")["identity_tool"]}

    def served(statements: Mapping[str, Statement]) -> dict[str, Statement]:
        return {tool: statement for tool, statement in statements.items() if tool not in foreign}

    for statements, verb in ((role.grants, "grant"), (role.denies, "deny")):
        # A built-in role's, and those that a wider glob or set happens to cover, are dropped.
        named = [
            tool
            for tool in foreign.intersection(statements)
            if not statements[tool].built_in and statements[tool].tools <= foreign
        ]
        message = f"runs behind the gateway, which cannot {verb} {{}}: that is no server's tool"
        refusals += refuse(named, statements, message, "remove it, and set the host's own tools in the host")
    for group in role.groups.values():
        message = "runs behind the gateway, which has no groups"
        refusals.append(Refusal(message, "give it a role without `groups`", group.statement.at))
    role = replace(role, grants=served(role.grants), denies=served(role.denies), direct=served(role.direct), groups={})
    for name, tools in by_server(role, toolbox).items():
        if toolbox.catalogs[name].server is None:
            refusals += without_server(name, tools, role)
    return role
