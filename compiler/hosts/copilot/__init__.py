"""Copilot CLI, and Copilot in VS Code."""

from ..mcp.coding_hosts import Habits
from .read import config_files, read
from .write import write

__all__ = ["HABITS", "config_files", "read", "write"]

HABITS = Habits(expands=r"\$[\w{]")
