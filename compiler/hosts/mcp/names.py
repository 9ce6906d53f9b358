"""What hosts call the gateway's tools: by the server's entry and its own name for each."""

import json

from ...catalog.toolbox import mangled
from ...model.catalog import Toolbox
from .facts import CALL_TOOL, ENTRY_NAME


def call_line(tool: str, toolbox: Toolbox) -> str:
    """How a skill says to call a tool. Several hosts may read one folder, so it names none."""
    known = toolbox.tools.get(tool)
    if known is None or not known.on_server:
        return "use your own tool for that."
    arguments = f'{{"name": {json.dumps(known.local)}, "arguments": {{...}}}}'
    return (
        f"call `{known.local}` of server `{known.catalog}`. If it is not listed, find it with your "
        f"tool search, or call that server's `{CALL_TOOL}` with `{arguments}`."
    )


def policy_name(name: str, toolbox: Toolbox) -> str | None:
    """The policy's name for `mcp__SERVER__TOOL`, or for a tool of a gateway that serves all servers."""
    if not name.startswith("mcp__"):
        return None
    server, _, tool = name.removeprefix("mcp__").partition("__")
    for catalog in toolbox.catalogs.values():
        if mangled(catalog.name) == mangled(server) and (known := catalog.tool_called(tool)):
            return known.name
    return tool if server == ENTRY_NAME else None
