"""The gateway's entry for Gemini CLI, which holds back a variable that looks secret unless it is named."""

from ..mcp.fit import Fit

FIT = Fit(
    file=".gemini/settings.json",
    key="mcpServers",
    fields=lambda gateway: gateway.start("${NAME}"),
    tool_name="mcp_{server}_{tool}",
)
