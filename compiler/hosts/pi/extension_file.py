"""Reads extension.json, for both the proof and the guard."""

from typing import Literal

import msgspec

from ...enforce.plan import Destination

EXTENSION_RULES = "extension.json"


class BoundTool(Destination, frozen=True, forbid_unknown_fields=True):
    """A tool's terms and marked arguments, as the gateway has them. Only one with marks names its server."""

    server: str = ""
    name: str = ""
    digest: str | None = None


class Sandboxing(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`caches` are the folders that programs may write beside those that the role names."""

    caches: tuple[str, ...]


class Binding(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What binds one role. Only calls of the `guarded` tools are put to the guard."""

    guarded: frozenset[str] = frozenset()
    tools: dict[str, BoundTool] = {}
    sandbox: Sandboxing | None = None


class ExtensionRules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A helper has its own binding and the agent's. `call_tool` lists what that tool can call."""

    format_version: Literal[1]
    agent: Binding = Binding()
    helper: Binding = Binding()
    call_tool: frozenset[str] | None = None

    def bindings(self, for_helper: bool) -> list[Binding]:
        return [self.agent, self.helper] if for_helper else [self.agent]


def parse_rules(data: bytes) -> ExtensionRules:
    """Raises ValueError."""
    return msgspec.json.decode(data, type=ExtensionRules)
