"""The settings that make Cursor give some permissions: hooks that always block.

The editor does not read the permissions in `.cursor/cli.json`.
"""

from ...model.host_tools import AGENTS, SHELL
from ...model.permissions import Permissions
from ...model.setting import Setting
from ..interface import Written
from ..mcp.writing import refusals

_HOOKS = ".cursor/hooks.json"
_EVENTS = {SHELL: "beforeShellExecution", AGENTS: "subagentStart"}
_BLOCK = {"command": "exit 2", "failClosed": True}
_NO_HOOK = (
    "Cursor documents a hook that stops every call only for its shell and its subagents, "
    "and none that always asks"
)


def write(permissions: Permissions) -> Written:
    events = [_EVENTS[kind] for kind in permissions.tools("deny") if kind in _EVENTS]
    settings = [Setting(_HOOKS, ("version",), 1)] if events else []
    settings += [Setting(_HOOKS, ("hooks", event), _BLOCK, "item") for event in events]
    return Written(settings=settings, refused=list(refusals(permissions, _NO_HOOK, deny=_EVENTS)))
