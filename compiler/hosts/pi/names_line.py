"""The line of the system prompt that names an agent's optional tools."""

import re

from .facts import ADAPTER


def without_cerebro(line: str) -> str:
    """The line with only the other servers' tools. Empty if it then names none."""
    lead, separator, names = line.rpartition(": ")
    kept = [name for name in re.findall(r"\w+", names) if not name.startswith(ADAPTER.prefix)]
    return lead + separator + ", ".join(kept) if kept else ""
