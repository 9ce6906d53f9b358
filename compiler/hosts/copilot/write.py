"""The guard's hook for Copilot. A project has no other way to hold back Copilot's own tools."""

from ...model.boundaries import Hook
from ...model.permissions import Permissions
from ...model.setting import Setting
from ..interface import Written
from ..mcp.hook_line import HOW_TO_INSTALL, hook_line
from ..mcp.writing import refusals
from .hook import refusal

_HOOKS = ".github/hooks/amac.json"
_ONLY_THE_GUARD = "on Copilot only the guard holds such rules"
# Copilot runs the call when a hook times out. The guard gives up long before this.
_A_DAY = 86_400
_OWN_DENIALS = (
    "if you start Copilot with `--deny-tool` or deny any URL, the guard approves no command, "
    "since that would overrule you; add `--allow-tool shell` and it still refuses and asks"
)


def write(permissions: Permissions) -> Written:
    if permissions.hook is None:
        return Written(refused=list(refusals(permissions, _ONLY_THE_GUARD)))
    settings = [
        Setting(_HOOKS, ("version",), 1),
        Setting(_HOOKS, ("hooks", "preToolUse"), _handler(permissions.hook), "item"),
    ]
    has_commands = any(key == "commands.otherwise" for key, _ in permissions.boundaries)
    return Written(settings=settings, advice=[_OWN_DENIALS] if has_commands else [])


def _handler(hook: Hook) -> dict[str, str | int]:
    """On Windows, Copilot skips a handler that has no `powershell`."""
    words = " ".join("'" + word.replace("'", "''") + "'" for word in hook.command)
    return {
        "type": "command",
        "bash": hook_line(hook.command, "COPILOT_PROJECT_DIR", refusal(HOW_TO_INSTALL)),
        "powershell": f"& {words}; if (-not $?) {{ exit 2 }}",
        "timeoutSec": _A_DAY,
    }
