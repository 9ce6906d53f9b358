"""Finds the guard in a hook's shell line."""

import re
import shlex
from typing import Any

_LINE = re.compile(
    r"(?:command -v (?:[\w./@%+=:,-]+|'[^']*') >/dev/null \|\| "
    r"\{ echo '[^']*'(?: >&2)?; exit 2; \}; )?"
    r"unset PYTHONPATH; "
    r'(?:cd "\$(?P<variable>\w+)" && )?'
    r"(?P<command>.+) \|\| \{ echo amac guard failed >&2; exit 2; \}"
)


def guard_in(line: Any, folder_variable: str = "") -> tuple[str, ...] | None:
    """The guard's words, if the line does nothing but run them in the project and block on failure."""
    found = _LINE.fullmatch(line) if isinstance(line, str) else None
    if found is None or (found["variable"] or "") != folder_variable:
        return None
    try:
        words = shlex.split(found["command"])
    except ValueError:
        return None
    is_plain = shlex.join(words) == found["command"]
    return tuple(words) if is_plain and "guard" in words and "--host" in words else None
