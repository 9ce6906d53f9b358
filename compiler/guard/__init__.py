"""`amac guard`: the hook that a host runs before each call of a tool."""
