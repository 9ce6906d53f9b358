"""What a role may ask of Pi and the adapter."""

from collections.abc import Iterator
from dataclasses import replace

from ...load.built_in import fixed
from ...model.catalog import AGENT_KEY, STORE, VARIABLE, Server, Toolbox, server_texts
from ...model.roles import Role
from ...model.words import quote
from ..servers import hands_on
from ..unenforceable import Refusal, by_server, refuse, without_server
from .names import spelling


def fit(role: Role, member: bool, toolbox: Toolbox, refusals: list[Refusal]) -> Role:
    refusals += adapter_refusals(role, toolbox)
    for name, tools in by_server(role, toolbox).items():
        server = toolbox.catalogs[name].server
        if name == fixed("adapter")["catalog"]:
            if not member:
                message = "is not in the team file, so on Pi it has no identity with which to call {}"
                help = "add it to the team, use runtime `mcp`, or give it a role with no `cb_*` tool"
                refusals += refuse(tools, role.grants, message, help)
        elif server is None:
            refusals += without_server(name, tools, role)
        elif not _expressible(server):
            message = f"is granted {{}}, but Pi cannot fill in the variables of catalog `{name}`"
            help = "Pi reads `${NAME}` in `env` and `headers` only, and has no defaults"
            refusals += refuse(tools, role.grants, message, help)
    native = spelling(toolbox).native
    capitals = [name for name in role.direct if name in native and not native[name].islower()]
    message = "cannot have {} direct: the adapter lists only lower-case names"
    refusals += refuse(capitals, role.direct, message, "move it to `allow`")

    activator = fixed("adapter")["activator"]
    if not role.groups or activator in role.grants or activator in role.denies:
        return role
    return replace(role, grants={**role.grants, activator: role.groups[min(role.groups)].statement})


def adapter_refusals(role: Role, toolbox: Toolbox) -> Iterator[Refusal]:
    """The part that an office shares."""
    cores = fixed("adapter")["core"]
    if role.profile not in cores:
        message = f"has profile {quote(role.profile)}, which the adapter does not know"
        yield Refusal(message, "profiles of your own are for runtime `mcp`", role.at)
        return
    chosen = spelling(toolbox).cerebro.intersection(role.direct).difference(cores[role.profile])
    message = "cannot have {} direct: the adapter fixes which `cb_*` tools are"
    yield from refuse(chosen, role.direct, message, "move it to `allow`")


def _expressible(server: Server) -> bool:
    values = [
        text for key in ("env", "headers") for name, text in server.get(key, {}).items() if not hands_on(name, text)
    ]
    others = server_texts({key: value for key, value in server.items() if key not in ("env", "headers")})
    has_default = any(match[2] is not None for text in values for match in VARIABLE.finditer(text))
    return not has_default and not any(AGENT_KEY in text or VARIABLE.search(text.replace(STORE, "")) for text in others)
