"""Claude Code, as `compile`, `apply` and `audit` use it."""

from ..mcp.coding_hosts import Habits
from .read import config_files, read
from .write import upgrade, write

__all__ = ["HABITS", "config_files", "read", "write"]

HABITS = Habits(
    skills=".claude/skills",
    assumes="it is started in the agent's own folder, and not with `--setting-sources` or `--settings`",
    expands=r"\$\{",
    upgrade=upgrade,
    runs_guard=True,
)
