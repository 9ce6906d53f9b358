"""Any MCP host, through `amac serve`. Policies call this runtime `mcp`."""
