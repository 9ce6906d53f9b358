"""The rules that act on the guard's marks, and a second line for a role's `commands`."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...model.boundaries import Boundary

_SHELL = "run_shell_command"
_NOBODY_TO_ASK = "This call needs a person, and this run has nobody to ask."


def guard_rules(boundaries: Sequence[Boundary]) -> Iterator[dict[str, Any]]:
    # Above what a person's "always allow" adds, at 950, and below amac's denials.
    marked = {
        "toolName": [_SHELL, "write_file", "replace"],
        "argsPattern": r'\x00"amac_asks":true\x00',
        "priority": 998,
    }
    yield {"decision": "ask_user", **marked, "interactive": True}
    yield {"decision": "deny", **marked, "interactive": False, "denyMessage": _NOBODY_TO_ASK}
    for key, commands in boundaries:
        prefixes = {"toolName": _SHELL, "commandPrefix": [c for c in commands if "*" not in c]}
        if key == "commands.deny" and prefixes["commandPrefix"]:
            yield {"decision": "deny", **prefixes, "priority": 999}
        elif key == "commands.ask" and prefixes["commandPrefix"]:
            yield {"decision": "ask_user", **prefixes, "priority": 997}
        elif key == "commands.otherwise":
            yield _approved()


def _approved() -> dict[str, Any]:
    """It ranks lowest, so that each of the user's own rules wins, and leaves plan mode as it is."""
    return {
        "decision": "allow",
        "toolName": _SHELL,
        "argsPattern": r'\x00"dir_path":"[^\x00]*/\./\./\."\x00',
        "priority": 0,
        "modes": ["default", "autoEdit"],
        "allowRedirection": True,
        "allowCommandSubstitution": True,
    }
