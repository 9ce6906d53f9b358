"""`usage` and `measure`."""
