"""Built-in catalogs, roles, skills and runtime facts."""
