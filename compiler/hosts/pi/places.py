"""Where Pi and the launcher look for an agent's files."""

import os
from pathlib import Path

from ...deploy.layout import Body, Layout
from ...model.roles import Agent
from .team import OFFICE_RUNTIME


def card_in(folder: Path, name: str) -> Path:
    return folder / ".pi" / "agents" / f"{name}.md"


def helper_name(agent: str) -> str:
    return f"mini-{agent}"


def user_folders(agent: Agent, layout: Layout, folder: Path) -> list[Path]:
    """Each folder that can be Pi's user-level one, for an agent that works in `folder`.

    The launcher gives an office the team file's. A start script sets none, so Pi then takes its
    usual one, or the team's if the user's shell names that.
    """
    usual = Path(os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"))
    of_team = layout.team.settings.get("pi_coding_agent_dir") if layout.team else None
    if not of_team:
        return [usual]
    if agent.runtime == OFFICE_RUNTIME:
        return [folder / of_team]
    return list(dict.fromkeys([usual, folder / of_team]))


def user_folders_of(body: Body) -> list[Path]:
    return user_folders(body.agent, body.layout, body.folder)


def pi_command(layout: Layout) -> str:
    settings = layout.team.settings if layout.team else {}
    return str(settings.get("pi_bin", "pi"))
