"""The checked-in artifacts, their lock, and git."""
