"""Results as text, JSON, SARIF, Markdown and HTML. Each function returns a string."""
