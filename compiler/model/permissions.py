"""What an agent may do on a host: the value that a host's `write` takes and its `read` gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .findings import Finding, Location
from .server import Server

Decision = Literal["allow", "ask", "deny"]
# Who holds a rule: the host by its own settings, or amac's gateway.
Enforcer = Literal["host", "gateway"]
# Whose a file is. A `parent` file lies in a folder above the project, and a `managed` one is an
# administrator's.
Scope = Literal["managed", "project", "parent", "user"]


class Permission(NamedTuple):
    """One rule: whether the agent may use a tool.

    With a `server`, `tool` is a glob on that server's own names for its tools. Without one, it is
    a policy's name for a tool or a kind, such as `host/shell`, and `names` are the host's tools
    that it stands for. `allow` means that nothing holds the tool back; the host may still prompt.
    """

    decision: Decision
    tool: str
    server: str | None = None
    names: tuple[str, ...] = ()
    enforced_by: Enforcer = "host"
    at: Location | None = None


class ServerEntry(NamedTuple):
    """A server in a host's config. `write` needs only its `name` and `settings`.

    `settings` say how it starts, in a catalog's notation, with any secret still written out.
    `written` is the entry as it stands in `file`, under the nested keys `key`.
    """

    name: str
    settings: Server
    written: Any = None
    file: Path = Path()
    key: tuple[str, ...] = ()
    scope: Scope = "project"
    # The only tools that the entry lets through, if it has such a list.
    only: frozenset[str] | None = None
    # Its working folder, if the entry names one.
    folder: str | None = None
    is_off: bool = False
    # Why the gateway could not start it as the host does, and the keys that `settings` leave out.
    obstacle: str | None = None
    other_keys: tuple[str, ...] = ()


class Gap(NamedTuple):
    """A setting that keeps some rules from holding. It matters to an agent that relies on one.

    `denials` and `questions` are the tools whose `deny` or `ask` it undoes. `undoes_gateway` says
    that it also undoes a question that the gateway asks.
    """

    finding: Finding
    denials: frozenset[str] = frozenset()
    questions: frozenset[str] = frozenset()
    undoes_gateway: bool = False


class ServerBlock(NamedTuple):
    """A list in a host's settings that keeps servers from the agent, whichever file has them.

    It blocks the servers that it `names`, or with `is_allowlist` all others.
    """

    key: str
    names: frozenset[str]
    is_allowlist: bool
    at: Location

    def blocks(self, server: str) -> bool:
        return (server in self.names) != self.is_allowlist


@dataclass(frozen=True)
class Permissions:
    """An agent's rules and servers, and those of each helper that it may start.

    Only `read` gives the last three. `unreadable` has a finding for each file that could not be
    read, and so could hold anything.
    """

    rules: tuple[Permission, ...] = ()
    servers: tuple[ServerEntry, ...] = ()
    helpers: Mapping[str, "Permissions"] = field(default_factory=dict)
    blocks: tuple[ServerBlock, ...] = ()
    gaps: tuple[Gap, ...] = ()
    unreadable: tuple[Finding, ...] = ()

    def tools(self, decision: Decision) -> list[str]:
        """The tools and kinds with this decision, leaving out servers' tools."""
        own = [rule for rule in self.rules if rule.server is None]
        return [rule.tool for rule in own if rule.decision == decision]
