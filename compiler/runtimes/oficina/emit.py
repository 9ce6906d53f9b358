"""An office's files."""

from ...load.built_in import fixed
from ...model.catalog import Toolbox
from ...model.roles import Agent
from ..pi.emit import adapter_files
from ..pi.names import spelling


def emit(agent: Agent, toolbox: Toolbox) -> dict[str, bytes]:
    launcher = fixed("launcher")
    allowed = spelling(toolbox).spell(agent.role.grants).union(launcher["always_added"])
    if launcher["shell"] in allowed:
        allowed.update(launcher["added_with_shell"])
    return adapter_files(agent, toolbox, allowed, launcher["gate_declared"])
