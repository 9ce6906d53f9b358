"""Reads and edits text, YAML, JSON and TOML, and keeps the place of every value."""
