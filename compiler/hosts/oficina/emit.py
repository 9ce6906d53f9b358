"""An office's files."""

from ...model.catalog import Toolbox
from ...model.roles import Agent
from ..pi.emit import adapter_files, spelt
from ..pi.facts import LAUNCHER


def emit(agent: Agent, toolbox: Toolbox) -> dict[str, bytes]:
    allowed = spelt(agent.role.grants, toolbox).union(LAUNCHER.always_added)
    if LAUNCHER.shell in allowed:
        allowed.update(LAUNCHER.added_with_shell)
    return adapter_files(agent, toolbox, allowed, always_in_base=LAUNCHER.gate_declared)
