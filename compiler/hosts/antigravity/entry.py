"""The gateway's entry for Antigravity, which documents no way to hand a variable on."""

from ..mcp.fit import Fit

FIT = Fit(
    file=".agents/mcp_config.json",
    key="mcpServers",
    fields=lambda gateway: gateway.start(),
    tool_name="mcp_{server}_{tool}",
)
