"""Antigravity, from a copy of its documentation. It cannot be run in the tests."""
