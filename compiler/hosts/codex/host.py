"""What amac asks of Codex as a host."""

from ..mcp.coding_hosts import Habits
from .read import config_files, read
from .write import RULES_FILE, write

__all__ = ["HABITS", "config_files", "read", "write"]

HABITS = Habits(
    assumes="it trusts the agent's folder, and no flag such as `-c`, `--ignore-rules` or `--yolo` overrides them",
    own_files=(RULES_FILE,),
    runs_guard=True,
)
