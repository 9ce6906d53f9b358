"""Cursor, from its documentation. It cannot be run in the tests."""

from ..mcp.coding_hosts import Habits
from .read import config_files, read
from .write import write

__all__ = ["HABITS", "config_files", "read", "write"]

HABITS = Habits(
    assumes="it trusts the agent's folder, and no team or enterprise hook overrules them",
    expands=r"\$\{",
    folder_variable="${workspaceFolder}",
)
