"""Where Pi and the launcher look for an agent's files."""

import os
from pathlib import Path

from ...deploy.layout import Layout


def card_in(folder: Path, name: str) -> Path:
    return folder / ".pi" / "agents" / f"{name}.md"


def helper_name(agent: str) -> str:
    return f"mini-{agent}"


def user_folder(layout: Layout, folder: Path) -> Path:
    """Pi's user-level folder, for an agent that works in `folder`."""
    if layout.team and (own := layout.team.settings.get("pi_coding_agent_dir")):
        return folder / str(own)
    return Path(os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"))


def pi_command(layout: Layout) -> str:
    settings = layout.team.settings if layout.team else {}
    return str(settings.get("pi_bin", "pi"))
