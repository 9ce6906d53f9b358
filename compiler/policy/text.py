"""Pieces of a policy's text, for the policies that `init` writes."""

import json
import re
from collections.abc import Iterable
from textwrap import fill

HEAD = """\
# What each agent may do. A server's tool must be granted, and `deny` beats every grant.
# After an edit: `amac compile`, `amac diff`, `amac apply`, commit.
version: 1
"""


def list_text(start: str, names: Iterable[str]) -> str:
    """`start`, then the sorted names in brackets, wrapped at 100 columns."""
    indent = " " * (len(start) + 1)
    items = f"[{', '.join(map(key_text, sorted(names)))}]"
    return fill(
        items,
        100,
        initial_indent=start,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def key_text(name: str) -> str:
    """A name, in quotes if an editor's YAML parser could take it for a boolean or null."""
    return json.dumps(name) if re.fullmatch("y|n|yes|no|on|off|true|false|null", name) else name


def joined(lines: Iterable[str]) -> str:
    return "".join(line + "\n" for line in lines)
