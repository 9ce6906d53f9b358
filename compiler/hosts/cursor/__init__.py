"""Cursor, from its documentation. It cannot be run in the tests."""
