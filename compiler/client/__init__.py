"""The MCP client of the real servers."""
