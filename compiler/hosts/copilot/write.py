"""The gateway's entry for Copilot. A project has no setting that holds back Copilot's own tools."""

from ...model.permissions import Permissions
from ...model.setting import Setting
from ..interface import Written
from ..mcp.writing import refusals

_ONLY_FLAGS = (
    "Copilot documents such rules only as flags, and lets a call run when a hook times out"
)


def write(permissions: Permissions) -> Written:
    settings = []
    for server in permissions.servers:
        entry = {"type": "stdio", "tools": ["*"], **server.settings}
        settings.append(Setting(".mcp.json", ("mcpServers", server.name), entry, "entry"))
    return Written(settings=settings, refused=list(refusals(permissions, _ONLY_FLAGS)))
