"""The gateway's entry for Antigravity, which documents no way to pass a variable to a server."""

from ...model.permissions import Permissions
from ...model.setting import Setting
from ..interface import Written
from ..mcp.writing import refusals

_CONFIG = ".agents/mcp_config.json"
_NO_FILE = "Antigravity documents no project file for such rules"


def write(permissions: Permissions) -> Written:
    settings = []
    for server in permissions.servers:
        entry = {"command": server.settings["command"], "args": server.settings["args"]}
        settings.append(Setting(_CONFIG, ("mcpServers", server.name), entry, "entry"))
    return Written(settings=settings, refused=list(refusals(permissions, _NO_FILE)))
