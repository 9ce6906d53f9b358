"""The tools that an agent really has, as a runtime model reads them from bytes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .catalog import Server

Names = frozenset[str]

# An agent's files by name, with CRLF read as LF.
Files = Mapping[str, bytes]

HERRAMIENTAS = "herramientas.json"
FLAG = "cerebro-surface.json"
ALLOWLIST = "allowlist.txt"
HELPER = "helper.txt"
NATIVE_MCP = "mcp.json"
GATEWAY = "gateway.json"
SKILLS = "skills.json"
MANIFEST = "manifest.json"


class Defect(NamedTuple):
    """Something that the runtime model saw in one of the files, filed under the rule that it breaks.

    The message continues a sentence that starts with the agent's name. A `dated` defect is one that an older,
    once correct artifact can have, so a rollback gets a warning for it.
    """

    rule: str
    message: str
    file: str
    help: str | None = None
    tool: str | None = None
    line: int | None = None
    dated: bool = False


@dataclass(frozen=True)
class Surface:
    """Names are in the runtime's own spelling; `named` turns them into the policy's."""

    mode: str | None
    profile: str | None
    direct: Names = frozenset()
    on_demand: Names = frozenset()
    activatable: Names = frozenset()
    hidden: Names = frozenset()
    # What `tool_search` can make direct.
    searchable: Names = frozenset()
    # All that gets past the allowlist, in any mode and whether or not it exists yet, and the servers' share.
    admitted: Names = frozenset()
    served: Names = frozenset()
    # Put in the allowlist by the launcher.
    added: Names = frozenset()
    # The `tools:` line of the agent's helper card.
    helper: Names | None = None
    # Each tool that an installed skill calls, by its policy name, with that skill.
    needs: tuple[tuple[str, str], ...] = ()
    defects: tuple[Defect, ...] = ()
    # How each server starts. It differs between agents whose tools are the same.
    servers: Mapping[str, Server] = field(default_factory=dict, compare=False, repr=False)
    policy_names: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    @property
    def callable(self) -> Names:
        return self.direct | self.on_demand | self.activatable | self.searchable

    @property
    def capped(self) -> Names:
        """The tools that count against the cap."""
        return self.direct & self.served

    def named(self, names: Iterable[str]) -> Names:
        lookup = self.policy_names.get
        return frozenset([lookup(name, name) for name in names])
