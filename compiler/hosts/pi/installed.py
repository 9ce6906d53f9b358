"""The rules that `apply` put in a body, as the guard finds them there."""

import json
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from ...enforce.files import Pattern
from ...enforce.guard_file import GUARD, GuardFile, Rules
from .extension_file import EXTENSION_RULES, ExtensionRules, parse_rules
from .machine import Machine


class InstalledRules(NamedTuple):
    body: str
    extension: ExtensionRules
    guard: GuardFile
    machine: Machine

    def of_roles(self, for_helper: bool) -> list[Rules]:
        """The agent's rules, and its helper's too if that is who calls."""
        helpers = self.guard.get("helpers", {}).values() if for_helper else ()
        return [self.guard["rules"], *helpers]

    def of_machine(self, is_confined: bool) -> Rules:
        """Rules for the team's other folders. Its keys are hidden from a role with `files` or `web`."""
        hidden = self.machine.key_files if is_confined else ()
        return {
            "files": {"hidden": self._patterns(hidden), "own": self._patterns(self.machine.own)}
        }

    def _patterns(self, paths: Iterable[str]) -> list[Pattern]:
        patterns: list[Pattern] = []
        for path in paths:
            literal = os.path.normpath(os.path.join(self.body, path)).lstrip("/")
            regex = f"^{re.escape(literal)}(/|$)"
            patterns.append({"text": f"./{path}", "root": "/", "regex": regex, "literal": literal})
        return patterns


@cache
def read_installed(folder: str) -> InstalledRules:
    """`folder` is a body's `.pi/amac`. Raises OSError or ValueError."""
    rules = Path(folder)
    return InstalledRules(
        body=os.path.realpath(rules.parent.parent),
        extension=parse_rules((rules / EXTENSION_RULES).read_bytes()),
        guard=json.loads((rules / GUARD).read_bytes()),
        machine=msgspec.json.decode((rules / "machine.json").read_bytes(), type=Machine),
    )
