"""One package for each runtime and each host. No code outside them knows one by name."""
