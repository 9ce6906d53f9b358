"""What a role may ask of an office."""

from ...load.built_in import fixed
from ...model.catalog import Toolbox
from ...model.roles import Role
from ..pi.fit import adapter_refusals
from ..unenforceable import Refusal, by_server, refuse


def fit(role: Role, member: bool, toolbox: Toolbox, refusals: list[Refusal]) -> Role:
    refusals += adapter_refusals(role, toolbox)
    for name, tools in by_server(role, toolbox).items():
        if name != fixed("adapter")["catalog"]:
            message = f"cannot call {{}}: offices start with `--no-mcp`, so server `{name}` is never loaded"
            refusals += refuse(tools, role.grants, message, "grant it to an agent on runtime `pi` or `mcp`")
    return role
