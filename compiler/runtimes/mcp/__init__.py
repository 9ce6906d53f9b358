"""Any other MCP host, through `amac serve`."""
