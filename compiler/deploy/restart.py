"""How each runtime comes to use new files."""

import shlex
from pathlib import Path

from ..load.text import shown
from ..model.roles import Agent
from .layout import START_SCRIPT


def how_to_restart(agent: Agent, body: Path, has_script: bool = True) -> str:
    if agent.runtime == "oficina":
        # `recargar` keeps the process, and so its `--tools`. A resumed session fails the gate once a tool has gone.
        return f"oficina relanzar {agent.name} --sin-reanudar"
    if agent.runtime == "pi":
        return f"quit Pi, then run {shlex.quote(shown(body / START_SCRIPT))}" if has_script else "restart Pi"
    return f"restart {agent.host or 'its host'} in {shlex.quote(shown(body))}"
