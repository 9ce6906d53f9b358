"""Loads a policy, and resolves its names to roles, agents, rules and tests."""
