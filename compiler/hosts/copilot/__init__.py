"""Copilot CLI, and Copilot in VS Code."""
