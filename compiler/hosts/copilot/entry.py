"""The gateway's entry for Copilot."""

from typing import Any

from ..mcp.fit import Fit, StandIn


def _fields(gateway: StandIn) -> dict[str, Any]:
    tools = gateway.present.get("tools", ["*"])
    return {"type": "stdio", "tools": tools, **gateway.start("${NAME}")}


FIT = Fit(file=".mcp.json", key="mcpServers", fields=_fields, tool_name="{server}-{tool}")
