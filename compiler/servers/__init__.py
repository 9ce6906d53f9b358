"""MCP servers: listing their tools into catalogs, and the gateway in front of them."""
