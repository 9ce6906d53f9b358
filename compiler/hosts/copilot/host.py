"""Copilot, as `compile`, `apply` and `audit` use it."""

from ..mcp.coding_hosts import Habits
from .read import config_files, read
from .write import write

__all__ = ["HABITS", "config_files", "read", "write"]

HABITS = Habits(
    assumes="it is Copilot CLI, in a folder that it trusts and that is the top of a git repository",
    expands=r"\$[\w{]",
    runs_guard=True,
)
