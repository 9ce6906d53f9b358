"""Antigravity, from a copy of its documentation. It cannot be run in the tests."""

from ..mcp.coding_hosts import Habits
from .read import config_files, read
from .write import write

__all__ = ["HABITS", "config_files", "read", "write"]

HABITS = Habits()
