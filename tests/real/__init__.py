"""Tests that run the real Pi and the real coding hosts. `tests/run-real` installs and runs them."""
