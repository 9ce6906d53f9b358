"""`diff`, `explain` and `who-can`."""
