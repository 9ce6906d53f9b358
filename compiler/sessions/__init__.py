"""Session logs: what requests cost, and which tools were really declared and called."""
