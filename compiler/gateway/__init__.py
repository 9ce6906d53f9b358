"""The MCP server that a host sees."""
