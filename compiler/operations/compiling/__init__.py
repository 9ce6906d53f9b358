"""`compile`, `check`, `validate` and `schema`."""
