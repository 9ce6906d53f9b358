"""The gateway's entry for Cursor."""

from ..mcp.fit import Fit

FIT = Fit(
    file=".cursor/mcp.json",
    key="mcpServers",
    fields=lambda gateway: gateway.start("${env:NAME}"),
    tool_name="MCP:{tool}",
)
