"""One package for each runtime and each host. No code outside them knows one by name."""

# Those whose package has a `hook` module. The guard reads this before it imports anything else.
GUARDED = ("claude-code", "codex", "copilot", "gemini", "pi")
