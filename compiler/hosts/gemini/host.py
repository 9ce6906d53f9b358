"""What amac asks of Gemini CLI as a host."""

from ..mcp.coding_hosts import Habits
from .read import config_files, read
from .write import POLICY_FILE, write

__all__ = ["HABITS", "config_files", "read", "write"]

HABITS = Habits(
    assumes="it is started in the agent's own folder, trusts it, and is not given `--skip-trust` or `--policy`",
    expands=r"\$[\w{]",
    own_files=(POLICY_FILE,),
    runs_guard=True,
)
