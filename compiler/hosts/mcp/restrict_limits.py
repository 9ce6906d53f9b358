"""Limits that the gateway could not hold a tool to."""

from collections.abc import Iterator
from dataclasses import replace

from ...model import ids
from ...model.catalog import Tool, Toolbox
from ...model.findings import Finding
from ...model.host_tools import HOST_TOOLS
from ...model.limits import ABOUT_PATHS, is_declared
from ...model.roles import LimitStatement, Role
from ...model.words import listing, nearest, quote
from ...policy.keys.trusted import TRUSTED


def limit_faults(role: Role, toolbox: Toolbox) -> Iterator[Finding]:
    for statement in role.limits:
        served = [toolbox.tools.get(name) for name in sorted(statement.tools)]
        matched = [tool for tool in served if tool and tool.on_server]
        granted = [tool for tool in matched if tool.name in role.grants]
        if not matched:
            help = "limit a server's tools; `deny` and `ask` govern the host's"
            yield _fault("has a limit on no server's tool", statement, help)
        elif kinds := _open_host_tools(statement, role):
            help = "take it out of the limit, or put it under `deny`, `ask` or `trusted`"
            message = f"has a limit on {listing(kinds)}, which the gateway cannot hold it to"
            yield _fault(message, statement, help)
        elif unknown := [tool for tool in granted if tool.arguments is None]:
            names, catalog = listing((tool.name for tool in unknown), 3), unknown[0].catalog
            help = f"run `amac catalog import {catalog}` again, or list them under each tool's `arguments`"
            yield _fault(
                f"has a limit on {names}, whose arguments no catalog names", statement, help
            )
        else:
            yield from _unknown_arguments(statement, matched)
            yield from _unlimited_tools(statement, granted, role)
            yield from _paths_elsewhere(statement, granted, toolbox)


def _fault(message: str, statement: LimitStatement, help: str | None) -> Finding:
    return Finding(rule=ids.UNENFORCEABLE, message=message, at=statement.at, help=help)


def _open_host_tools(statement: LimitStatement, role: Role) -> frozenset[str]:
    return statement.tools.intersection(HOST_TOOLS).difference(
        role.denies, role.asks, TRUSTED.of(role)
    )


def _unknown_arguments(statement: LimitStatement, matched: list[Tool]) -> Iterator[Finding]:
    if any(tool.arguments is None for tool in matched):
        return
    declared = {name for tool in matched for name in tool.arguments or ()}
    for argument in statement.arguments:
        if not is_declared(argument.text, declared):
            yield Finding(
                rule=ids.UNKNOWN_NAME,
                message=f"has a limit on {quote(argument.text)}, which none of its tools takes",
                at=argument.at,
                help=nearest(
                    argument.text, declared, f"they take {listing(declared, 20) or 'nothing'}"
                ),
            )


def _unlimited_tools(
    statement: LimitStatement, granted: list[Tool], role: Role
) -> Iterator[Finding]:
    """Reports each tool that the limit names and cannot bind, unless the role asks or trusts it."""
    for tool in granted:
        declared = tool.arguments or ()
        is_bound = any(is_declared(each.text, declared) for each in statement.arguments)
        if is_bound or tool.name in role.asks or tool.name in TRUSTED.of(role):
            continue
        message = f"has a limit on {quote(tool.name)}, which takes none of the limit's arguments"
        help = f"add `deny: [{tool.name}]` to role {quote(role.name)}, "
        help += f"or accept it with `trusted: [{tool.name}]`"
        if declared:
            help = f"add one of {listing(declared, 20)} to `arguments`, or {help}"
        yield replace(_fault(message, statement, help), tool=tool.name)


def _paths_elsewhere(
    statement: LimitStatement, granted: list[Tool], toolbox: Toolbox
) -> Iterator[Finding]:
    if not any(limit.kind in ABOUT_PATHS for limit in statement.limits):
        return
    remote = [
        tool.name for tool in granted if "url" in (toolbox.catalogs[tool.catalog].server or {})
    ]
    if remote:
        message = (
            f"has a limit by folder on {listing(remote, 3)}, whose server is not on this machine"
        )
        yield _fault(message, statement, "use `starts_with` for a name on a server")
