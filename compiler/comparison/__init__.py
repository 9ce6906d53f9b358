"""Compares two states of a project: what agents gain, and which safeguards are weaker."""
