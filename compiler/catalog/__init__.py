"""Loads catalogs, tells which describe one server, and compares them with what a server lists."""
